/* What a datatype's packed bytes mean: a sequence of basic elements, of which the type holds any
 * whole number of copies. So a type made of one other type shares that type's signature. */
#ifndef KEEL_DATATYPE_SIGNATURE_H
#define KEEL_DATATYPE_SIGNATURE_H

#include <mpi.h>

#include <stddef.h>

enum measure {
    IN_BYTES,
    IN_ELEMENTS,
    IN_EXTERNAL_BYTES, /* of external32 */
    MEASURES,
};

/* How a basic element's numbers become those of external32. */
enum encoding {
    ENCODING_BITS,
    ENCODING_SIGNED,
    ENCODING_LONG_DOUBLE,
};

/* Copies of another signature, up to where the next part begins. */
struct signature_part {
    const struct signature *signature;
    MPI_Count before[MEASURES];
};

/* One without parts is a basic element. */
struct signature {
    MPI_Count total[MEASURES];
    const struct signature_part *parts;
    size_t part_count;

    enum encoding encoding;
    int numbers; /* 2 in a complex element, and 1 in any other */
};

/* Appends `bytes` of another signature. `parts` is the signature's own array, and has room. */
void signature_append(struct signature *signature, struct signature_part *parts,
                      const struct signature *part, MPI_Count bytes);

/* Measures the start of an endless repetition in another way. Gives MPI_UNDEFINED if the amount
 * ends inside a basic element, if the result overflows, or if a NULL signature cannot hold it. */
MPI_Count signature_convert(const struct signature *signature, MPI_Count amount, enum measure from,
                            enum measure to);

/* The basic element at an offset in bytes. Lowers `size` to the bytes for which it repeats. */
const struct signature *signature_element_at(const struct signature *signature, MPI_Count offset,
                                             MPI_Count *size);

#endif

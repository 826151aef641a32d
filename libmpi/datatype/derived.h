/* The making and the end of derived datatypes. */
#ifndef KEEL_DATATYPE_DERIVED_H
#define KEEL_DATATYPE_DERIVED_H

#include "api/arguments.h"
#include "datatype/shape.h"

/* The arrays of MPI_Type_get_contents. A `_c` constructor's counts and addresses are all large. */
enum shelf {
    INTEGERS,
    ADDRESSES,
    LARGE_COUNTS,
    SHELVES,
};

/* How a type was made. It holds a reference to each of the types. */
struct recipe {
    int combiner;
    size_t lengths[SHELVES];
    void *shelves[SHELVES];
    size_t type_count;
    struct datatype **types;
};

struct argument {
    enum shelf shelf;
    struct numbers values;
    MPI_Count length;
};

/* A constructor's call. Its arguments are in the order of MPI_Type_get_contents. */
struct construction {
    int combiner;
    struct argument arguments[8];
    struct datatype *const *types;
    MPI_Count type_count;
    struct numbers blocklengths; /* of the types, if there are several */
};

static inline size_t shelf_width(enum shelf shelf)
{
    if (shelf == INTEGERS)
        return sizeof(int);
    return shelf == ADDRESSES ? sizeof(MPI_Aint) : sizeof(MPI_Count);
}

static inline struct argument count_array(bool large, struct numbers values, MPI_Count length)
{
    return (struct argument){large ? LARGE_COUNTS : INTEGERS, values, length};
}

static inline struct argument address_array(bool large, struct numbers values, MPI_Count length)
{
    return (struct argument){large ? LARGE_COUNTS : ADDRESSES, values, length};
}

static inline struct argument integer_array(const int *values, MPI_Count length)
{
    return (struct argument){INTEGERS, {values, sizeof *values}, length};
}

/* Whether an array of counts came from a `_c` constructor. */
static inline bool are_large(struct numbers counts)
{
    return counts.width > sizeof(int);
}

/* Makes an uncommitted type with one reference, or reports what the maker has found wrong. Either
 * way it uses up the maker. */
int datatype_derive(struct maker *maker, struct shape shape, const struct construction *call,
                    struct datatype **newtype);

/* MPI_Type_create_struct, from objects. */
int datatype_of_members(MPI_Count count, struct numbers lengths, struct numbers displacements,
                        struct datatype *const *types, struct datatype **newtype);

void datatype_destroy(struct object *object);

/* Checks that no element of an array argument is below a minimum. */
int check_each_at_least(int error, const char *name, struct numbers values, MPI_Count length,
                        MPI_Count minimum);

#endif

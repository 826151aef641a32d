/* Data representations: how numbers are stored in a file. */
#ifndef KEEL_IO_REPRESENTATION_H
#define KEEL_IO_REPRESENTATION_H

#include "binding/bridge.h"
#include "datatype/datatype.h"

struct representation;

/* A buffer in memory, as the user gave it. */
struct elements {
    const void *buffer;
    MPI_Count count;
    struct datatype *type;
};

extern const struct representation native_representation;

/* NULL if there is none of that name. A representation lasts as long as the process. */
const struct representation *representation_named(const char *name);
const char *representation_name(const struct representation *representation);

/* Gives a reference to the type as it is stored: the type itself, if nothing is converted. */
int representation_of_type(const struct representation *representation, struct datatype *type,
                           struct datatype **stored);

/* Converts the basic elements from `first` up to `end` to or from their `size` stored bytes. False
 * if that fails. The caller does not hold the lock. */
bool representation_convert(const struct representation *representation, bool writes,
                            const struct elements *memory, MPI_Count first, MPI_Count end,
                            char *stored, size_t size);

/* Says how the callbacks of a registered one are called. */
void representation_adapt(const char *name, const struct adapters *adapters);

#endif

/* The types in which some arguments reach an implementation. */
#ifndef KEEL_API_ARGUMENTS_H
#define KEEL_API_ARGUMENTS_H

#include <mpi.h>

#include <stddef.h>

/* An array of ints, or of the 64-bit numbers of a `_c` twin. */
struct numbers {
    const void *values;
    size_t width;
};

static inline MPI_Count number_at(struct numbers numbers, MPI_Count index)
{
    if (numbers.width == sizeof(int))
        return ((const int *)numbers.values)[index];
    return ((const MPI_Count *)numbers.values)[index];
}

/* Which form of a collective was called. The other two forms store a request. */
struct launch {
    enum {
        LAUNCH_BLOCKING,
        LAUNCH_NONBLOCKING,
        LAUNCH_PERSISTENT,
    } form;
    struct info *info;
    struct request **request;
};

#define BLOCKING ((struct launch){.form = LAUNCH_BLOCKING})

#endif

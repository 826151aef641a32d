/* The hidden part of a status: a 63-bit count of bytes and a cancelled bit, in two ints, since
 * MPICH's status has room for no more. */
#ifndef KEEL_REQUEST_STATUS_H
#define KEEL_REQUEST_STATUS_H

#include <mpi.h>

#include <stdbool.h>
#include <string.h>

static inline uint64_t status_bits(const MPI_Status *status)
{
    uint64_t bits;

    memcpy(&bits, status->MPI_internal, sizeof bits);
    return bits;
}

static inline MPI_Count status_bytes(const MPI_Status *status)
{
    return (MPI_Count)(status_bits(status) >> 1);
}

static inline bool status_cancelled(const MPI_Status *status)
{
    return status_bits(status) & 1;
}

static inline void status_set_hidden(MPI_Status *status, MPI_Count bytes, bool cancelled)
{
    uint64_t bits = (uint64_t)bytes << 1 | cancelled;

    memcpy(status->MPI_internal, &bits, sizeof bits);
}

/* Sets all but MPI_ERROR, unless the status is MPI_STATUS_IGNORE. */
static inline void status_set(MPI_Status *status, int source, int tag, MPI_Count bytes,
                              bool cancelled)
{
    if (status == MPI_STATUS_IGNORE)
        return;

    status->MPI_SOURCE = source;
    status->MPI_TAG = tag;
    status_set_hidden(status, bytes, cancelled);
}

static inline void status_set_empty(MPI_Status *status, bool cancelled)
{
    status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0, cancelled);
}

#endif

/* When the arguments of a collective count, for the conditions in the API table. */
#ifndef KEEL_COLL_CONDITIONS_H
#define KEEL_COLL_CONDITIONS_H

#include "comm/comm.h"

static inline bool takes_part(int root)
{
    return root != MPI_PROC_NULL;
}

static inline bool is_root(int root, const struct comm *comm)
{
    return root == (comm_is_inter(comm) ? MPI_ROOT : comm->rank);
}

/* Whether a buffer must be a real one: an intercommunicator does not allow MPI_IN_PLACE. */
static inline bool is_apart(const void *buffer, const struct comm *comm)
{
    return buffer != MPI_IN_PLACE || comm_is_inter(comm);
}

/* Whether this rank has a block of its own, for or from the root, in that buffer. */
static inline bool has_block(const void *buffer, int root, const struct comm *comm)
{
    return root >= 0 && (is_apart(buffer, comm) || root != comm->rank);
}

#endif

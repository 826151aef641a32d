/* Checks who is in a communicator, by talking to them. */
#ifndef KEEL_TESTS_MEMBERS_H
#define KEEL_TESTS_MEMBERS_H

#include "check.h"

/* Its peers, which are the remote group of an intercommunicator, are these world ranks. */
static inline void check_peers(MPI_Comm comm, int first, int stride, int count)
{
    int *found = allocate((size_t)size * sizeof(int));
    int is_inter;
    int peers;

    MPI_Comm_test_inter(comm, &is_inter);
    (is_inter ? MPI_Comm_remote_size : MPI_Comm_size)(comm, &peers);
    CHECK_EQUAL(peers, count);

    MPI_Allgather(&rank, 1, MPI_INT, found, 1, MPI_INT, comm);
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(found[i], first + i * stride);
    free(found);
}

static inline void check_and_free(MPI_Comm comm, int first, int stride, int count)
{
    check_peers(comm, first, stride, count);
    MPI_Comm_free(&comm);
    CHECK(comm == MPI_COMM_NULL);
}

/* How many world ranks leave this remainder. */
static inline int ranks_with(int remainder, int divisor)
{
    return (size - remainder + divisor - 1) / divisor;
}

static inline MPI_Group every_other(MPI_Group all, int parity)
{
    MPI_Group group;

    MPI_Group_range_incl(all, 1, (int[][3]){{parity, size - 1, 2}}, &group);
    return group;
}

#endif

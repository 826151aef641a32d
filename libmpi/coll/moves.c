/* The collectives that only move data. */
#include "coll/blocks.h"
#include "coll/conditions.h"
#include "procedures.h"

#include <keel/schedule.h>

int mpi_barrier(struct comm *comm, struct launch launch)
{
    struct collective room;

    return collective_launch(collective_open(&room, KEEL_BARRIER, 0, comm, launch), launch);
}

int mpi_bcast(void *buffer, MPI_Count count, struct datatype *datatype, int root, struct comm *comm,
              struct launch launch)
{
    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_BCAST, root, comm, launch);

    describe_block(collective, &call_of(collective)->send, buffer, count, datatype);
    describe_block(collective, &call_of(collective)->receive, buffer, count, datatype);
    return collective_launch(collective, launch);
}

static void check_apart(struct collective *collective, struct keel_data one, struct keel_data other)
{
    if (unlikely(keel_same_data(&one, &other)) && one.size && other.size && !collective->error)
        collective->error = fail_aliased();
}

/* Describes this rank's own block, which MPI_IN_PLACE finds among those of the other buffer. */
static inline int launch_with_own(struct collective *collective, const void *buffer,
                                  MPI_Count count, struct datatype *type, struct launch launch)
{
    struct keel_call *call = call_of(collective);
    struct keel_blocks *own = call->kind == KEEL_SCATTER ? &call->receive : &call->send;
    const struct keel_blocks *all = call->kind == KEEL_SCATTER ? &call->send : &call->receive;
    const struct comm *comm = collective->comm;

    describe_block(collective, own, buffer, count, type);
    if (comm_is_inter(comm) || (call->kind != KEEL_ALLGATHER && call->root != comm->rank))
        return collective_launch(collective, launch);

    if (type)
        check_apart(collective, own->first, keel_block(all, comm->rank));
    else
        own->first = keel_block(all, comm->rank);
    return collective_launch(collective, launch);
}

static void describe_varying(struct collective *collective, struct keel_blocks *blocks,
                             const void *buffer, struct numbers counts,
                             struct numbers displacements, struct datatype *type)
{
    call_of(collective)->irregular = true;
    if (type)
        describe_irregular(collective, blocks, collective->comm->peers->size,
                           &(struct irregular){buffer, counts, displacements, .type = type});
}

int mpi_gather(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype, void *recvbuf,
               MPI_Count recvcount, struct datatype *recvtype, int root, struct comm *comm,
               struct launch launch)
{
    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_GATHER, root, comm, launch);

    describe_regular(collective, &call_of(collective)->receive, recvbuf, recvcount, recvtype);
    return launch_with_own(collective, sendbuf, sendcount, sendtype, launch);
}

int mpi_gatherv(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype, void *recvbuf,
                struct numbers recvcounts, struct numbers displs, struct datatype *recvtype,
                int root, struct comm *comm, struct launch launch)
{
    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_GATHER, root, comm, launch);

    describe_varying(collective, &call_of(collective)->receive, recvbuf, recvcounts, displs,
                     recvtype);
    return launch_with_own(collective, sendbuf, sendcount, sendtype, launch);
}

int mpi_scatter(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype, void *recvbuf,
                MPI_Count recvcount, struct datatype *recvtype, int root, struct comm *comm,
                struct launch launch)
{
    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_SCATTER, root, comm, launch);

    describe_regular(collective, &call_of(collective)->send, sendbuf, sendcount, sendtype);
    return launch_with_own(collective, recvbuf, recvcount, recvtype, launch);
}

int mpi_scatterv(const void *sendbuf, struct numbers sendcounts, struct numbers displs,
                 struct datatype *sendtype, void *recvbuf, MPI_Count recvcount,
                 struct datatype *recvtype, int root, struct comm *comm, struct launch launch)
{
    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_SCATTER, root, comm, launch);

    describe_varying(collective, &call_of(collective)->send, sendbuf, sendcounts, displs, sendtype);
    return launch_with_own(collective, recvbuf, recvcount, recvtype, launch);
}

int mpi_allgather(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype,
                  void *recvbuf, MPI_Count recvcount, struct datatype *recvtype, struct comm *comm,
                  struct launch launch)
{
    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_ALLGATHER, 0, comm, launch);

    describe_regular(collective, &call_of(collective)->receive, recvbuf, recvcount, recvtype);
    return launch_with_own(collective, sendbuf, sendcount, sendtype, launch);
}

int mpi_allgatherv(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype,
                   void *recvbuf, struct numbers recvcounts, struct numbers displs,
                   struct datatype *recvtype, struct comm *comm, struct launch launch)
{
    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_ALLGATHER, 0, comm, launch);

    describe_varying(collective, &call_of(collective)->receive, recvbuf, recvcounts, displs,
                     recvtype);
    return launch_with_own(collective, sendbuf, sendcount, sendtype, launch);
}

/* An all-to-all in place sends from a packed copy. */
static void stage_alltoall(struct keel_call *call)
{
    int ranks = call->team->size;
    struct keel_call inner = *call;
    struct keel_data packed = keel_scratch(call, keel_total_size(&call->receive, ranks));

    inner.send = keel_packed_like(call, packed.base, &call->receive, ranks);
    if (!call->irregular)
        keel_add_copy(call, packed, keel_run(&call->receive, 0, ranks));
    for (int rank = 0; call->irregular && rank < ranks; rank++)
        keel_add_copy(call, keel_block(&inner.send, rank), keel_block(&call->receive, rank));
    keel_add_call(call, &inner);
}

static inline int launch_alltoall(struct collective *collective, const void *sendbuf,
                                  struct launch launch)
{
    const struct keel_call *call = call_of(collective);
    struct comm *comm = collective->comm;

    if (!is_apart(sendbuf, comm))
        collective->stage = stage_alltoall;
    else if (!comm_is_inter(comm))
        check_apart(collective, keel_block(&call->send, comm->rank),
                    keel_block(&call->receive, comm->rank));
    return collective_launch(collective, launch);
}

int mpi_alltoall(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype, void *recvbuf,
                 MPI_Count recvcount, struct datatype *recvtype, struct comm *comm,
                 struct launch launch)
{
    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_ALLTOALL, 0, comm, launch);

    describe_regular(collective, &call_of(collective)->send, sendbuf, sendcount, sendtype);
    describe_regular(collective, &call_of(collective)->receive, recvbuf, recvcount, recvtype);
    return launch_alltoall(collective, sendbuf, launch);
}

int mpi_alltoallv(const void *sendbuf, struct numbers sendcounts, struct numbers sdispls,
                  struct datatype *sendtype, void *recvbuf, struct numbers recvcounts,
                  struct numbers rdispls, struct datatype *recvtype, struct comm *comm,
                  struct launch launch)
{
    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_ALLTOALL, 0, comm, launch);
    struct keel_call *call = call_of(collective);

    describe_varying(collective, &call->send, sendbuf, sendcounts, sdispls, sendtype);
    describe_varying(collective, &call->receive, recvbuf, recvcounts, rdispls, recvtype);
    return launch_alltoall(collective, sendbuf, launch);
}

int mpi_alltoallw(const void *sendbuf, struct numbers sendcounts, struct numbers sdispls,
                  const MPI_Datatype sendtypes[], void *recvbuf, struct numbers recvcounts,
                  struct numbers rdispls, const MPI_Datatype recvtypes[], struct comm *comm,
                  struct launch launch)
{
    struct irregular outgoing = {sendbuf, sendcounts, sdispls, .types = sendtypes};
    struct irregular incoming = {recvbuf, recvcounts, rdispls, .types = recvtypes};
    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_ALLTOALL, 0, comm, launch);

    if (is_apart(sendbuf, comm))
        describe_irregular(collective, &call_of(collective)->send, comm->peers->size, &outgoing);
    describe_irregular(collective, &call_of(collective)->receive, comm->peers->size, &incoming);
    return launch_alltoall(collective, sendbuf, launch);
}

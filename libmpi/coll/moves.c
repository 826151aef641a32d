/* The collectives that only move data. */
#include "coll/blocks.h"
#include "coll/conditions.h"
#include "procedures.h"

#include <keel/schedule.h>

int mpi_barrier(struct comm *comm, struct launch launch)
{
    struct collective collective;

    collective_open(&collective, KEEL_BARRIER, 0, comm);
    return collective_launch(&collective, launch);
}

int mpi_bcast(void *buffer, MPI_Count count, struct datatype *datatype, int root, struct comm *comm,
              struct launch launch)
{
    struct collective collective;
    struct keel_call *call = collective_open(&collective, KEEL_BCAST, root, comm);

    call->send = call->receive = single_block(&collective, buffer, count, datatype);
    return collective_launch(&collective, launch);
}

static void check_apart(struct collective *collective, struct keel_data one, struct keel_data other)
{
    if (unlikely(keel_same_data(&one, &other)) && one.size && other.size && !collective->error &&
        !comm_is_inter(collective->comm))
        collective->error = fail_aliased();
}

/* This rank's own block, which MPI_IN_PLACE finds among those of `all`. */
static struct keel_blocks own_block(struct collective *collective, const void *buffer,
                                    MPI_Count count, struct datatype *type,
                                    const struct keel_blocks *all)
{
    struct comm *comm = collective->comm;

    if (comm_is_inter(comm))
        return single_block(collective, buffer, count, type);

    struct keel_data among_all = keel_block(all, comm->rank);

    if (!type)
        return keel_one_block(among_all);

    struct keel_blocks own = single_block(collective, buffer, count, type);

    check_apart(collective, own.first, among_all);
    return own;
}

/* Empty if the type is NULL, as one that does not count is. */
static struct keel_blocks varying_blocks(struct collective *collective, bool is_sent,
                                         const void *buffer, struct numbers counts,
                                         struct numbers displacements, struct datatype *type)
{
    struct irregular irregular = {
        is_sent, collective->comm->peers->size, buffer, counts, displacements, .type = type};

    collective->run.call.seen.irregular = true;
    return type ? irregular_blocks(collective, &irregular) : (struct keel_blocks){0};
}

int mpi_gather(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype, void *recvbuf,
               MPI_Count recvcount, struct datatype *recvtype, int root, struct comm *comm,
               struct launch launch)
{
    struct collective collective;
    struct keel_call *call = collective_open(&collective, KEEL_GATHER, root, comm);

    call->receive = regular_blocks(&collective, recvbuf, recvcount, recvtype);
    call->send = own_block(&collective, sendbuf, sendcount, sendtype, &call->receive);
    return collective_launch(&collective, launch);
}

int mpi_gatherv(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype, void *recvbuf,
                struct numbers recvcounts, struct numbers displs, struct datatype *recvtype,
                int root, struct comm *comm, struct launch launch)
{
    struct collective collective;
    struct keel_call *call = collective_open(&collective, KEEL_GATHER, root, comm);

    call->receive = varying_blocks(&collective, false, recvbuf, recvcounts, displs, recvtype);
    call->send = own_block(&collective, sendbuf, sendcount, sendtype, &call->receive);
    return collective_launch(&collective, launch);
}

int mpi_scatter(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype, void *recvbuf,
                MPI_Count recvcount, struct datatype *recvtype, int root, struct comm *comm,
                struct launch launch)
{
    struct collective collective;
    struct keel_call *call = collective_open(&collective, KEEL_SCATTER, root, comm);

    call->send = regular_blocks(&collective, sendbuf, sendcount, sendtype);
    call->receive = own_block(&collective, recvbuf, recvcount, recvtype, &call->send);
    return collective_launch(&collective, launch);
}

int mpi_scatterv(const void *sendbuf, struct numbers sendcounts, struct numbers displs,
                 struct datatype *sendtype, void *recvbuf, MPI_Count recvcount,
                 struct datatype *recvtype, int root, struct comm *comm, struct launch launch)
{
    struct collective collective;
    struct keel_call *call = collective_open(&collective, KEEL_SCATTER, root, comm);

    call->send = varying_blocks(&collective, true, sendbuf, sendcounts, displs, sendtype);
    call->receive = own_block(&collective, recvbuf, recvcount, recvtype, &call->send);
    return collective_launch(&collective, launch);
}

int mpi_allgather(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype,
                  void *recvbuf, MPI_Count recvcount, struct datatype *recvtype, struct comm *comm,
                  struct launch launch)
{
    struct collective collective;
    struct keel_call *call = collective_open(&collective, KEEL_ALLGATHER, 0, comm);

    call->receive = regular_blocks(&collective, recvbuf, recvcount, recvtype);
    call->send = own_block(&collective, sendbuf, sendcount, sendtype, &call->receive);
    return collective_launch(&collective, launch);
}

int mpi_allgatherv(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype,
                   void *recvbuf, struct numbers recvcounts, struct numbers displs,
                   struct datatype *recvtype, struct comm *comm, struct launch launch)
{
    struct collective collective;
    struct keel_call *call = collective_open(&collective, KEEL_ALLGATHER, 0, comm);

    call->receive = varying_blocks(&collective, false, recvbuf, recvcounts, displs, recvtype);
    call->send = own_block(&collective, sendbuf, sendcount, sendtype, &call->receive);
    return collective_launch(&collective, launch);
}

static void pack_outgoing(struct keel_call *call, char *packed, size_t size)
{
    (void)size;
    for (int rank = 0; rank < call->team->size; rank++) {
        struct keel_data block = keel_block(&call->receive, rank);

        keel_pack(call, &block, 0, packed, block.size);
        packed += block.size;
    }
}

/* An all-to-all in place sends from a packed copy. */
static void stage_alltoall(struct keel_call *call)
{
    int ranks = call->team->size;
    size_t *bounds = call_scratch(call, ((size_t)ranks + 1) * sizeof *bounds);
    struct keel_call inner = *call;

    if (!bounds)
        return;

    bounds[0] = 0;
    for (int rank = 0; rank < ranks; rank++)
        bounds[rank + 1] = bounds[rank] + keel_block(&call->receive, rank).size;

    char *packed = call_scratch(call, bounds[ranks]);

    inner.send = call->irregular ? keel_bounded_blocks(packed, bounds, 1)
                                 : keel_packed_blocks(packed, bounds[1]);
    keel_add_work(call, pack_outgoing, packed, bounds[ranks]);
    keel_add_call(call, &inner);
}

static int launch_alltoall(struct collective *collective, const void *sendbuf, struct launch launch)
{
    const struct keel_call *call = &collective->run.call.seen;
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
    struct collective collective;
    struct keel_call *call = collective_open(&collective, KEEL_ALLTOALL, 0, comm);

    call->send = regular_blocks(&collective, sendbuf, sendcount, sendtype);
    call->receive = regular_blocks(&collective, recvbuf, recvcount, recvtype);
    return launch_alltoall(&collective, sendbuf, launch);
}

int mpi_alltoallv(const void *sendbuf, struct numbers sendcounts, struct numbers sdispls,
                  struct datatype *sendtype, void *recvbuf, struct numbers recvcounts,
                  struct numbers rdispls, struct datatype *recvtype, struct comm *comm,
                  struct launch launch)
{
    struct collective collective;
    struct keel_call *call = collective_open(&collective, KEEL_ALLTOALL, 0, comm);

    call->send = varying_blocks(&collective, true, sendbuf, sendcounts, sdispls, sendtype);
    call->receive = varying_blocks(&collective, false, recvbuf, recvcounts, rdispls, recvtype);
    return launch_alltoall(&collective, sendbuf, launch);
}

int mpi_alltoallw(const void *sendbuf, struct numbers sendcounts, struct numbers sdispls,
                  const MPI_Datatype sendtypes[], void *recvbuf, struct numbers recvcounts,
                  struct numbers rdispls, const MPI_Datatype recvtypes[], struct comm *comm,
                  struct launch launch)
{
    int ranks = comm->peers->size;
    struct irregular outgoing = {true, ranks, sendbuf, sendcounts, sdispls, .types = sendtypes};
    struct irregular incoming = {false, ranks, recvbuf, recvcounts, rdispls, .types = recvtypes};
    struct collective collective;
    struct keel_call *call = collective_open(&collective, KEEL_ALLTOALL, 0, comm);

    call->irregular = true;
    if (is_apart(sendbuf, comm))
        call->send = irregular_blocks(&collective, &outgoing);
    call->receive = irregular_blocks(&collective, &incoming);
    return launch_alltoall(&collective, sendbuf, launch);
}

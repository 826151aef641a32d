/* The collectives among the neighbours of a topology. */
#include "api/checks.h"
#include "coll/blocks.h"
#include "procedures.h"
#include "topology/topology.h"

/* After a failure the call has no neighbours. */
static struct keel_call *open_among_neighbours(struct collective *collective, struct comm *comm)
{
    static const struct keel_neighbours nobody;
    struct keel_call *call = collective_open(collective, KEEL_NEIGHBOURS, 0, comm);
    struct keel_neighbours *kept = collective_allocate(collective, sizeof *kept);
    struct neighbours found;

    call->neighbours = &nobody;
    if (kept && collective_check(collective, topology_neighbours(comm, &found))) {
        *kept = (struct keel_neighbours){found.source_count, found.destination_count, found.sources,
                                         found.destinations, found.cartesian};
        call->neighbours = kept;
    }
    return call;
}

static int neighbour_count(const struct collective *collective, bool is_sent)
{
    const struct keel_neighbours *neighbours = collective->run.call.seen.neighbours;

    return is_sent ? neighbours->destination_count : neighbours->source_count;
}

/* A rank without neighbours on one side needs no buffer there. */
static struct keel_blocks equal_blocks(struct collective *collective, bool is_sent,
                                       const void *buffer, MPI_Count count, struct datatype *type)
{
    const char *name = is_sent ? "sendbuf" : "recvbuf";

    if (collective->error || neighbour_count(collective, is_sent) == 0 ||
        !collective_check(collective, check_buffer(name, buffer, count, type)))
        return (struct keel_blocks){0};
    return regular_blocks(collective, buffer, count, type);
}

static struct keel_blocks unequal_blocks(struct collective *collective, struct irregular buffer)
{
    collective->run.call.seen.irregular = true;
    buffer.length = neighbour_count(collective, buffer.is_sent);
    return irregular_blocks(collective, &buffer);
}

int mpi_neighbor_allgather(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype,
                           void *recvbuf, MPI_Count recvcount, struct datatype *recvtype,
                           struct comm *comm, struct launch launch)
{
    struct collective collective;
    struct keel_call *call = open_among_neighbours(&collective, comm);

    call->send =
        keel_one_block(equal_blocks(&collective, true, sendbuf, sendcount, sendtype).first);
    call->receive = equal_blocks(&collective, false, recvbuf, recvcount, recvtype);
    return collective_launch(&collective, launch);
}

int mpi_neighbor_allgatherv(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype,
                            void *recvbuf, struct numbers recvcounts, struct numbers displs,
                            struct datatype *recvtype, struct comm *comm, struct launch launch)
{
    struct irregular incoming = {false, 0, recvbuf, recvcounts, displs, .type = recvtype};
    struct collective collective;
    struct keel_call *call = open_among_neighbours(&collective, comm);

    call->send =
        keel_one_block(equal_blocks(&collective, true, sendbuf, sendcount, sendtype).first);
    call->receive = unequal_blocks(&collective, incoming);
    return collective_launch(&collective, launch);
}

int mpi_neighbor_alltoall(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype,
                          void *recvbuf, MPI_Count recvcount, struct datatype *recvtype,
                          struct comm *comm, struct launch launch)
{
    struct collective collective;
    struct keel_call *call = open_among_neighbours(&collective, comm);

    call->send = equal_blocks(&collective, true, sendbuf, sendcount, sendtype);
    call->receive = equal_blocks(&collective, false, recvbuf, recvcount, recvtype);
    return collective_launch(&collective, launch);
}

static int exchange_unequal(struct irregular outgoing, struct irregular incoming, struct comm *comm,
                            struct launch launch)
{
    struct collective collective;
    struct keel_call *call = open_among_neighbours(&collective, comm);

    call->send = unequal_blocks(&collective, outgoing);
    call->receive = unequal_blocks(&collective, incoming);
    return collective_launch(&collective, launch);
}

int mpi_neighbor_alltoallv(const void *sendbuf, struct numbers sendcounts, struct numbers sdispls,
                           struct datatype *sendtype, void *recvbuf, struct numbers recvcounts,
                           struct numbers rdispls, struct datatype *recvtype, struct comm *comm,
                           struct launch launch)
{
    struct irregular outgoing = {true, 0, sendbuf, sendcounts, sdispls, .type = sendtype};
    struct irregular incoming = {false, 0, recvbuf, recvcounts, rdispls, .type = recvtype};

    return exchange_unequal(outgoing, incoming, comm, launch);
}

int mpi_neighbor_alltoallw(const void *sendbuf, struct numbers sendcounts, const MPI_Aint sdispls[],
                           const MPI_Datatype sendtypes[], void *recvbuf, struct numbers recvcounts,
                           const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                           struct comm *comm, struct launch launch)
{
    struct numbers from = {sdispls, sizeof *sdispls};
    struct numbers to = {rdispls, sizeof *rdispls};
    struct irregular outgoing = {true, 0, sendbuf, sendcounts, from, .types = sendtypes};
    struct irregular incoming = {false, 0, recvbuf, recvcounts, to, .types = recvtypes};

    return exchange_unequal(outgoing, incoming, comm, launch);
}

/* The collectives among the neighbours of a topology. */
#include "api/checks.h"
#include "coll/blocks.h"
#include "procedures.h"
#include "topology/topology.h"

/* A buffer: `count` elements for each neighbour, or the same for all, or irregular. */
struct side {
    enum {
        SIDE_REGULAR,
        SIDE_SHARED,
        SIDE_IRREGULAR,
    } shape;
    MPI_Count count;
    struct irregular memory;
};

/* A rank without neighbours on one side needs no buffer there. */
static void describe_side(struct collective *collective, struct keel_blocks *blocks, int neighbours,
                          const struct side *side)
{
    const char *name = blocks == &call_of(collective)->send ? "sendbuf" : "recvbuf";
    const struct irregular *memory = &side->memory;

    if (side->shape == SIDE_IRREGULAR)
        describe_irregular(collective, blocks, neighbours, memory);
    else if (neighbours > 0 && !collective->error &&
             collective_check(collective,
                              check_buffer(name, memory->buffer, side->count, memory->type)))
        describe_regular(collective, blocks, memory->buffer, side->count, memory->type);

    if (side->shape == SIDE_SHARED)
        blocks->stride = 0;
}

static int exchange(const struct side *outgoing, const struct side *incoming, struct comm *comm,
                    struct launch launch)
{
    struct neighbours found;
    int code = topology_neighbours(comm, &found);

    if (code)
        return code;

    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_NEIGHBOURS, 0, comm, launch);
    struct keel_neighbours *kept = collective_allocate(collective, sizeof *kept);
    struct keel_call *call = call_of(collective);

    if (kept)
        *kept = (struct keel_neighbours){found.source_count, found.destination_count, found.sources,
                                         found.destinations, found.cartesian};
    call->neighbours = kept;
    describe_side(collective, &call->send, found.destination_count, outgoing);
    describe_side(collective, &call->receive, found.source_count, incoming);
    return collective_launch(collective, launch);
}

int mpi_neighbor_allgather(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype,
                           void *recvbuf, MPI_Count recvcount, struct datatype *recvtype,
                           struct comm *comm, struct launch launch)
{
    struct side outgoing = {SIDE_SHARED, sendcount, {sendbuf, .type = sendtype}};
    struct side incoming = {SIDE_REGULAR, recvcount, {recvbuf, .type = recvtype}};

    return exchange(&outgoing, &incoming, comm, launch);
}

int mpi_neighbor_allgatherv(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype,
                            void *recvbuf, struct numbers recvcounts, struct numbers displs,
                            struct datatype *recvtype, struct comm *comm, struct launch launch)
{
    struct side outgoing = {SIDE_SHARED, sendcount, {sendbuf, .type = sendtype}};
    struct side incoming = {SIDE_IRREGULAR, 0, {recvbuf, recvcounts, displs, .type = recvtype}};

    return exchange(&outgoing, &incoming, comm, launch);
}

int mpi_neighbor_alltoall(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype,
                          void *recvbuf, MPI_Count recvcount, struct datatype *recvtype,
                          struct comm *comm, struct launch launch)
{
    struct side outgoing = {SIDE_REGULAR, sendcount, {sendbuf, .type = sendtype}};
    struct side incoming = {SIDE_REGULAR, recvcount, {recvbuf, .type = recvtype}};

    return exchange(&outgoing, &incoming, comm, launch);
}

int mpi_neighbor_alltoallv(const void *sendbuf, struct numbers sendcounts, struct numbers sdispls,
                           struct datatype *sendtype, void *recvbuf, struct numbers recvcounts,
                           struct numbers rdispls, struct datatype *recvtype, struct comm *comm,
                           struct launch launch)
{
    struct side outgoing = {SIDE_IRREGULAR, 0, {sendbuf, sendcounts, sdispls, .type = sendtype}};
    struct side incoming = {SIDE_IRREGULAR, 0, {recvbuf, recvcounts, rdispls, .type = recvtype}};

    return exchange(&outgoing, &incoming, comm, launch);
}

int mpi_neighbor_alltoallw(const void *sendbuf, struct numbers sendcounts, const MPI_Aint sdispls[],
                           const MPI_Datatype sendtypes[], void *recvbuf, struct numbers recvcounts,
                           const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                           struct comm *comm, struct launch launch)
{
    struct numbers from = {sdispls, sizeof *sdispls};
    struct numbers to = {rdispls, sizeof *rdispls};
    struct side outgoing = {SIDE_IRREGULAR, 0, {sendbuf, sendcounts, from, .types = sendtypes}};
    struct side incoming = {SIDE_IRREGULAR, 0, {recvbuf, recvcounts, to, .types = recvtypes}};

    return exchange(&outgoing, &incoming, comm, launch);
}

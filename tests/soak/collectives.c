/* Episodes of collectives, topologies and intercommunicators. */
#include "soak.h"

#define MOST_CALLS 5

enum kind {
    BCAST,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    SCAN,
    KINDS
};

struct call {
    enum kind kind;
    int root;
    int count; /* of a block */
    int salt;
    int *out;
    int *in;
    MPI_Request request;
};

/* Calls the blocking, the nonblocking or the persistent form. */
#define IN_FORM(blocking, nonblocking, ...)                                                        \
    (form == 0   ? blocking(__VA_ARGS__, comm)                                                     \
     : form == 1 ? nonblocking(__VA_ARGS__, comm, &call->request)                                  \
                 : blocking##_init(__VA_ARGS__, comm, MPI_INFO_NULL, &call->request))
#define BLOCKS call->out, call->count, MPI_INT, call->in, call->count, MPI_INT
#define SUM call->out, call->in, call->count, MPI_INT, MPI_SUM

static int launch(struct call *call, int form, MPI_Comm comm)
{
    switch (call->kind) {
    case BCAST:
        return IN_FORM(MPI_Bcast, MPI_Ibcast, call->in, call->count, MPI_INT, call->root);
    case GATHER:
        return IN_FORM(MPI_Gather, MPI_Igather, BLOCKS, call->root);
    case SCATTER:
        return IN_FORM(MPI_Scatter, MPI_Iscatter, BLOCKS, call->root);
    case ALLGATHER:
        return IN_FORM(MPI_Allgather, MPI_Iallgather, BLOCKS);
    case ALLTOALL:
        return IN_FORM(MPI_Alltoall, MPI_Ialltoall, BLOCKS);
    case REDUCE:
        return IN_FORM(MPI_Reduce, MPI_Ireduce, SUM, call->root);
    case ALLREDUCE:
        return IN_FORM(MPI_Allreduce, MPI_Iallreduce, SUM);
    case REDUCE_SCATTER:
        return IN_FORM(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, SUM);
    default:
        return IN_FORM(MPI_Scan, MPI_Iscan, SUM);
    }
}

static int sum_below(int end, int salt, int index)
{
    int sum = 0;

    for (int owner = 0; owner < end; owner++)
        sum += value_of(salt, owner, index);
    return sum;
}

static int expected(const struct stage *stage, const struct call *call, int block, int index)
{
    int own = stage->rank * call->count + index;

    switch (call->kind) {
    case BCAST:
        return value_of(call->salt, call->root, index);
    case GATHER:
    case ALLGATHER:
        return value_of(call->salt, block, index);
    case SCATTER:
        return value_of(call->salt, call->root, own);
    case ALLTOALL:
        return value_of(call->salt, block, own);
    case REDUCE_SCATTER:
        return sum_below(stage->size, call->salt, own);
    default:
        return sum_below(call->kind == SCAN ? stage->rank + 1 : stage->size, call->salt, index);
    }
}

static void check_call(const struct stage *stage, const struct call *call)
{
    enum kind kind = call->kind;
    int blocks = kind == GATHER || kind == ALLGATHER || kind == ALLTOALL ? stage->size : 1;

    if ((kind == GATHER || kind == REDUCE) && stage->rank != call->root)
        return;
    for (int block = 0; block < blocks; block++)
        for (int index = 0; index < call->count; index++)
            CHECK_EQUAL(call->in[block * call->count + index], expected(stage, call, block, index));
}

void overlap_collectives(struct stage *stage)
{
    struct call calls[MOST_CALLS];
    int count = 1 + roll(stage, MOST_CALLS);

    for (struct call *call = calls; call < calls + count; call++) {
        int form = roll(stage, 3);

        call->kind = (enum kind)roll(stage, KINDS);
        call->root = roll(stage, stage->size);
        call->count = roll_count(stage, 16);
        call->salt = roll(stage, 1000);
        call->out = values_of(call->salt, stage->rank, stage->size * call->count);
        call->in =
            values_of(call->salt + (call->kind != BCAST), stage->rank, stage->size * call->count);
        call->request = MPI_REQUEST_NULL;

        launch(call, form, stage->comm);
        if (form == 2)
            MPI_Start(&call->request);
    }

    /* Each rank begins with another. */
    for (int turn = 0; turn < count; turn++) {
        struct call *call = &calls[(turn + stage->rank) % count];

        MPI_Wait(&call->request, MPI_STATUS_IGNORE);
        check_call(stage, call);
        if (call->request != MPI_REQUEST_NULL)
            MPI_Request_free(&call->request);
        free(call->out);
        free(call->in);
    }
}

void greet_neighbours(struct stage *stage)
{
    int count = roll_count(stage, 14);
    int *out = values_of(0, stage->rank, count);
    int *in = allocate(2 * (size_t)count * sizeof *in);
    int neighbours[2];
    MPI_Comm ring;

    MPI_Cart_create(stage->comm, 1, &stage->size, &(int){true}, false, &ring);
    MPI_Cart_shift(ring, 0, 1, &neighbours[0], &neighbours[1]);
    MPI_Neighbor_allgather(out, count, MPI_INT, in, count, MPI_INT, ring);
    for (int index = 0; index < 2 * count; index++)
        CHECK_EQUAL(in[index], value_of(0, neighbours[index / count], index % count));

    MPI_Comm_free(&ring);
    free(out);
    free(in);
}

void bridge_groups(struct stage *stage)
{
    if (stage->size < 2)
        return;

    int border = 1 + roll(stage, stage->size - 1);
    bool is_high = stage->rank >= border;
    int highest;
    int merged_rank;
    MPI_Comm side;
    MPI_Comm bridge;
    MPI_Comm merged;

    MPI_Barrier(stage->comm);
    MPI_Comm_split(stage->comm, is_high, 0, &side);
    MPI_Intercomm_create(side, 0, stage->comm, is_high ? 0 : border, 99, &bridge);
    MPI_Allreduce(&stage->rank, &highest, 1, MPI_INT, MPI_MAX, bridge);
    CHECK_EQUAL(highest, is_high ? border - 1 : stage->size - 1);

    MPI_Intercomm_merge(bridge, is_high, &merged);
    MPI_Comm_rank(merged, &merged_rank);
    CHECK_EQUAL(merged_rank, stage->rank);

    MPI_Comm_free(&merged);
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&side);
}

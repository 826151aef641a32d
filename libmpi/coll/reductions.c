/* The collectives that combine data. Plugins see it packed. */
#include "api/checks.h"
#include "coll/blocks.h"
#include "coll/conditions.h"
#include "procedures.h"

#include <keel/schedule.h>

/* A vector of the user's, if this rank has it. */
struct vector {
    bool counts;
    const void *buffer;
    MPI_Count count;
};

/* Packs an input, and unpacks an output, that has gaps. A reduce-scatter in place goes the same
 * way, since its output would overwrite input that is still needed. */
static void stage_reduction(struct keel_call *call)
{
    struct keel_data input = call->send.first;
    struct keel_data output = call->receive.first;
    struct keel_call inner = *call;

    if (input.type) {
        inner.send.first = keel_scratch(call, input.size);
        keel_add_copy(call, inner.send.first, input);
    }

    inner.receive.first = keel_scratch(call, output.size);
    keel_add_call(call, &inner);

    if (call->kind != KEEL_EXSCAN || call->team->rank > 0)
        keel_add_copy(call, output, inner.receive.first);
}

static OUT_OF_LINE void prepare_user_op(struct collective *collective)
{
    struct reduction *reduction = &collective->reduction;

    collective_hold(collective, reduction->op);
    collective_hold(collective, reduction->type);
    reduction->workspace = collective_allocate(collective, reduction_workspace_size(reduction));
}

static inline void describe(struct collective *collective, struct vector input,
                            struct vector output, struct datatype *type, struct op *op)
{
    struct keel_call *call = call_of(collective);
    bool in_place = !is_apart(input.buffer, collective->comm);

    if (!collective_check(collective, reduction_of(&collective->reduction, op, type)))
        return;
    if (unlikely(op->callback.function))
        prepare_user_op(collective);

    if (input.counts)
        describe_block(collective, &call->send, in_place ? output.buffer : input.buffer,
                       input.count, type);
    if (output.counts)
        describe_block(collective, &call->receive, output.buffer, output.count, type);

    if (unlikely(!type->contiguous) || (in_place && call->kind == KEEL_REDUCE_SCATTER))
        collective->stage = stage_reduction;
    if (unlikely(input.buffer == output.buffer) && call->send.first.size &&
        call->receive.first.size)
        collective->error = fail_aliased();
}

int mpi_reduce(const void *sendbuf, void *recvbuf, MPI_Count count, struct datatype *datatype,
               struct op *op, int root, struct comm *comm, struct launch launch)
{
    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_REDUCE, root, comm, launch);

    if (takes_part(root))
        describe(collective, (struct vector){root >= 0, sendbuf, count},
                 (struct vector){is_root(root, comm), recvbuf, count}, datatype, op);
    return collective_launch(collective, launch);
}

static int reduce_for_all(enum keel_collective kind, const void *sendbuf, void *recvbuf,
                          MPI_Count count, struct datatype *datatype, struct op *op,
                          struct comm *comm, struct launch launch)
{
    if (kind != KEEL_ALLREDUCE && comm_is_inter(comm))
        return fail(MPI_ERR_COMM, "comm is an intercommunicator, on which there are no scans");

    struct collective room;
    struct collective *collective = collective_open(&room, kind, 0, comm, launch);

    describe(collective, (struct vector){true, sendbuf, count},
             (struct vector){true, recvbuf, count}, datatype, op);
    return collective_launch(collective, launch);
}

int mpi_allreduce(const void *sendbuf, void *recvbuf, MPI_Count count, struct datatype *datatype,
                  struct op *op, struct comm *comm, struct launch launch)
{
    return reduce_for_all(KEEL_ALLREDUCE, sendbuf, recvbuf, count, datatype, op, comm, launch);
}

int mpi_scan(const void *sendbuf, void *recvbuf, MPI_Count count, struct datatype *datatype,
             struct op *op, struct comm *comm, struct launch launch)
{
    return reduce_for_all(KEEL_SCAN, sendbuf, recvbuf, count, datatype, op, comm, launch);
}

int mpi_exscan(const void *sendbuf, void *recvbuf, MPI_Count count, struct datatype *datatype,
               struct op *op, struct comm *comm, struct launch launch)
{
    return reduce_for_all(KEEL_EXSCAN, sendbuf, recvbuf, count, datatype, op, comm, launch);
}

static int fail_total(void)
{
    return fail(MPI_ERR_COUNT, "the counts of all the ranks add up to too much");
}

static void describe_scattered(struct collective *collective, const void *sendbuf, MPI_Count total,
                               void *recvbuf, MPI_Count own, struct datatype *type, struct op *op)
{
    int code = is_apart(sendbuf, collective->comm) ? check_buffer("sendbuf", sendbuf, total, type)
                                                   : check_buffer("recvbuf", recvbuf, total, type);

    if (collective_check(collective, code ? code : check_buffer("recvbuf", recvbuf, own, type)))
        describe(collective, (struct vector){true, sendbuf, total},
                 (struct vector){true, recvbuf, own}, type, op);
}

int mpi_reduce_scatter_block(const void *sendbuf, void *recvbuf, MPI_Count recvcount,
                             struct datatype *datatype, struct op *op, struct comm *comm,
                             struct launch launch)
{
    MPI_Count total;

    if (__builtin_mul_overflow(recvcount, comm->size, &total))
        return fail_total();

    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_REDUCE_SCATTER, 0, comm, launch);

    describe_scattered(collective, sendbuf, total, recvbuf, recvcount, datatype, op);
    return collective_launch(collective, launch);
}

static int find_bounds(struct numbers counts, int ranks, size_t unit, size_t *bounds,
                       MPI_Count *total)
{
    bounds[0] = 0;
    for (int rank = 0; rank < ranks; rank++) {
        int code = check_count_at("recvcounts", rank, number_at(counts, rank));

        if (code)
            return code;
        if (__builtin_add_overflow(*total, number_at(counts, rank), total))
            return fail_total();
        bounds[rank + 1] = (size_t)*total * unit;
    }
    return MPI_SUCCESS;
}

int mpi_reduce_scatter(const void *sendbuf, void *recvbuf, struct numbers recvcounts,
                       struct datatype *datatype, struct op *op, struct comm *comm,
                       struct launch launch)
{
    struct collective room;
    struct collective *collective = collective_open(&room, KEEL_REDUCE_SCATTER, 0, comm, launch);
    struct keel_call *call = call_of(collective);
    size_t *bounds = collective_allocate(collective, ((size_t)comm->size + 1) * sizeof *bounds);
    size_t unit = (size_t)datatype->size;
    MPI_Count total = 0;

    call->irregular = true;
    call->bounds = bounds;
    if (bounds &&
        collective_check(collective, find_bounds(recvcounts, comm->size, unit, bounds, &total)))
        describe_scattered(collective, sendbuf, total, recvbuf, number_at(recvcounts, comm->rank),
                           datatype, op);
    return collective_launch(collective, launch);
}

/* Collectives, on doubles. The size is one rank's block, and the root moves on with each call. */
#include "bench.h"

static double sum_below(int end, int i)
{
    return 1024.0 * end * (end - 1) / 2 + (double)end * (1 + i % 1021);
}

static int root(const struct run *run)
{
    return run->turn % size;
}

static void all_blocks(struct run *run)
{
    one_block(run);
    run->span *= (size_t)size;
    run->counts = allocate(run, (size_t)size, sizeof(int));
    run->displacements = allocate(run, (size_t)size, sizeof(int));
    for (int i = 0; i < size; i++) {
        run->counts[i] = run->count;
        run->displacements[i] = i * run->count;
    }
}

#define COLLECTIVE(kernel, blocking_call, nonblocking_call, ...)                                   \
    static void kernel(struct run *run)                                                            \
    {                                                                                              \
        MPI_Request request;                                                                       \
                                                                                                   \
        if (run->nonblocking) {                                                                    \
            nonblocking_call(__VA_ARGS__, &request);                                               \
            MPI_Wait(&request, MPI_STATUS_IGNORE);                                                 \
        } else {                                                                                   \
            blocking_call(__VA_ARGS__);                                                            \
        }                                                                                          \
    }
#define OUT_V run->out, run->counts, run->displacements, MPI_DOUBLE
#define IN_V run->in, run->counts, run->displacements, MPI_DOUBLE
#define SUM run->out, run->in, run->count, MPI_DOUBLE, MPI_SUM

COLLECTIVE(barrier, MPI_Barrier, MPI_Ibarrier, WORLD)
COLLECTIVE(bcast, MPI_Bcast, MPI_Ibcast, rank == root(run) ? run->out : IN, root(run), WORLD)
COLLECTIVE(reduce, MPI_Reduce, MPI_Ireduce, SUM, root(run), WORLD)
COLLECTIVE(allreduce, MPI_Allreduce, MPI_Iallreduce, SUM, WORLD)
COLLECTIVE(reduce_scatter, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, SUM, WORLD)
COLLECTIVE(scan, MPI_Scan, MPI_Iscan, SUM, WORLD)
COLLECTIVE(gather, MPI_Gather, MPI_Igather, OUT, IN, root(run), WORLD)
COLLECTIVE(gatherv, MPI_Gatherv, MPI_Igatherv, OUT, IN_V, root(run), WORLD)
COLLECTIVE(scatter, MPI_Scatter, MPI_Iscatter, OUT, IN, root(run), WORLD)
COLLECTIVE(scatterv, MPI_Scatterv, MPI_Iscatterv, OUT_V, IN, root(run), WORLD)
COLLECTIVE(allgather, MPI_Allgather, MPI_Iallgather, OUT, IN, WORLD)
COLLECTIVE(allgatherv, MPI_Allgatherv, MPI_Iallgatherv, OUT, IN_V, WORLD)
COLLECTIVE(alltoall, MPI_Alltoall, MPI_Ialltoall, OUT, IN, WORLD)
COLLECTIVE(alltoallv, MPI_Alltoallv, MPI_Ialltoallv, OUT_V, IN_V, WORLD)

static bool from_root(const struct run *run, int i, double *value)
{
    *value = element(root(run), i);
    return rank != root(run);
}

static bool sum_everywhere(const struct run *run, int i, double *value)
{
    *value = sum_below(size, i);
    return i < run->count;
}

static bool sum_at_root(const struct run *run, int i, double *value)
{
    return sum_everywhere(run, i, value) && rank == root(run);
}

static bool share_of_sum(const struct run *run, int i, double *value)
{
    *value = sum_below(size, rank * run->count + i);
    return i < run->count;
}

static bool prefix_sum(const struct run *run, int i, double *value)
{
    *value = sum_below(rank + 1, i);
    return i < run->count;
}

static bool all_everywhere(const struct run *run, int i, double *value)
{
    *value = element(i / run->count, i % run->count);
    return true;
}

static bool all_at_root(const struct run *run, int i, double *value)
{
    return all_everywhere(run, i, value) && rank == root(run);
}

static bool share_of_root(const struct run *run, int i, double *value)
{
    *value = element(root(run), rank * run->count + i);
    return i < run->count;
}

static bool transposed(const struct run *run, int i, double *value)
{
    *value = element(i / run->count, rank * run->count + i % run->count);
    return true;
}

const struct row collective_rows[] = {
    {"barrier", nothing, barrier, NULL},
    {"bcast", one_block, bcast, from_root},
    {"reduce", one_block, reduce, sum_at_root},
    {"allreduce", one_block, allreduce, sum_everywhere},
    {"reduce-scatter", all_blocks, reduce_scatter, share_of_sum},
    {"scan", one_block, scan, prefix_sum},
    {"gather", all_blocks, gather, all_at_root},
    {"gatherv", all_blocks, gatherv, all_at_root},
    {"scatter", all_blocks, scatter, share_of_root},
    {"scatterv", all_blocks, scatterv, share_of_root},
    {"allgather", all_blocks, allgather, all_everywhere},
    {"allgatherv", all_blocks, allgatherv, all_everywhere},
    {"alltoall", all_blocks, alltoall, transposed},
    {"alltoallv", all_blocks, alltoallv, transposed},
    {0},
};

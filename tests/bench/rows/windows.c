/* One-sided rows, on doubles. The even rank works on the window of the odd one, which waits. */
#include "bench.h"

static void active_target(struct run *run)
{
    one_block(run);
    run->window = run->window ? run->window : ALLOCATED_WINDOW;
}

static void passive_target(struct run *run)
{
    active_target(run);
    run->operations = WINDOW;
}

#define THERE partner, 0, run->count, MPI_DOUBLE

static void put_once(const struct run *run)
{
    MPI_Put(OUT, THERE, run->win);
}

static void get_once(const struct run *run)
{
    MPI_Get(OUT, THERE, run->win);
}

static void accumulate_once(const struct run *run)
{
    MPI_Accumulate(OUT, THERE, MPI_MAX, run->win);
}

/* The bits of these doubles are in the same order as the numbers. */
static void fetch_once(const struct run *run)
{
    MPI_Fetch_and_op(run->out, run->in, MPI_INT64_T, partner, 0, MPI_MAX, run->win);
}

static void swap_once(const struct run *run)
{
    static const int64_t zero;

    MPI_Compare_and_swap(run->out, &zero, run->in, MPI_INT64_T, partner, 0, run->win);
}

static void flush_each(const struct run *run, void (*operation)(const struct run *run))
{
    if (rank % 2 == 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, partner, 0, run->win);
        for (int i = 0; i < run->operations; i++) {
            operation(run);
            MPI_Win_flush(partner, run->win);
        }
        MPI_Win_unlock(partner, run->win);
    }
    MPI_Barrier(WORLD);
}

#define PASSIVE(kernel, operation)                                                                 \
    static void kernel(struct run *run)                                                            \
    {                                                                                              \
        flush_each(run, operation);                                                                \
    }

PASSIVE(put, put_once)
PASSIVE(get, get_once)
PASSIVE(accumulate, accumulate_once)
PASSIVE(fetch_and_op, fetch_once)
PASSIVE(compare_and_swap, swap_once)

static void lock_each(struct run *run)
{
    for (int i = 0; rank % 2 == 0 && i < run->operations; i++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, partner, 0, run->win);
        put_once(run);
        MPI_Win_unlock(partner, run->win);
    }
    MPI_Barrier(WORLD);
}

static void fence(struct run *run)
{
    MPI_Win_fence(MPI_MODE_NOPRECEDE, run->win);
    if (rank % 2 == 0)
        put_once(run);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, run->win);
}

static void post_start(struct run *run)
{
    if (rank % 2 == 0) {
        MPI_Win_start(run->partner_group, 0, run->win);
        put_once(run);
        MPI_Win_complete(run->win);
    } else {
        MPI_Win_post(run->partner_group, 0, run->win);
        MPI_Win_wait(run->win);
    }
}

static bool from_origin(const struct run *run, int i, double *value)
{
    (void)run;
    *value = element(partner, i);
    return rank % 2 == 1;
}

/* The window is zero by then, and a get overwrites the buffer that others send from. */
static bool got_zeros(const struct run *run, int i, double *value)
{
    *value = rank % 2 == 0 ? ((double *)run->out)[i] : 0;
    return true;
}

const struct row window_rows[] = {
    {"put", passive_target, put, from_origin},
    {"get", passive_target, get, got_zeros},
    {"accumulate", passive_target, accumulate, from_origin},
    {"fetch-and-op", passive_target, fetch_and_op, from_origin},
    {"compare-and-swap", passive_target, compare_and_swap, from_origin},
    {"lock", passive_target, lock_each, from_origin},
    {"fence", active_target, fence, from_origin},
    {"post-start", active_target, post_start, from_origin},
    {0},
};

/* Active synchronisation: fences, and post, start, complete and wait. */
#include "engine/progress.h"
#include "procedures.h"
#include "request/request.h"
#include "rma/order.h"

/* A blocking barrier first spins on shared memory alone, and would keep orders waiting. */
static int meet_and_serve(const struct win *win)
{
    struct request *barrier;

    if (window_can_map(win, win->comm->rank))
        return mpi_barrier(win->comm, BLOCKING);

    int code = mpi_barrier(win->comm, (struct launch){LAUNCH_NONBLOCKING, NULL, &barrier});
    return code ? code : mpi_wait(&(MPI_Request){request_handle(barrier)}, MPI_STATUS_IGNORE);
}

int mpi_win_fence(int assertion, struct win *win)
{
    int code = check_assertion(assertion, MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE |
                                              MPI_MODE_NOSUCCEED);

    if (!code && win->epoch != FENCE_EPOCH)
        code = check_no_epoch(win);
    if (!code && win->is_posted)
        code = fail(MPI_ERR_RMA_SYNC, "an epoch that MPI_Win_post opened is still open");
    if (code)
        return code;

    int fault = finish_all_accesses(win, AT_TARGET);
    code = meet_and_serve(win);
    win->epoch = assertion & MPI_MODE_NOSUCCEED ? NO_EPOCH : AFTER_FENCE;
    return code ? code : fault;
}

static int rank_in_window(const struct win *win, const struct group *group, int member)
{
    return group_rank_of(win->comm->group, group_process(group, member));
}

int mpi_win_post(struct group *group, int assertion, struct win *win)
{
    int code = check_assertion(assertion, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT);

    if (code || (code = check_subgroup(win->comm, group)))
        return code;
    if (win->is_posted || win->epoch == FENCE_EPOCH)
        return fail(MPI_ERR_RMA_SYNC, "an epoch that %s opened is still open",
                    win->is_posted ? "MPI_Win_post" : "MPI_Win_fence");

    win->is_posted = true;
    win->origins_expected = group->size;
    for (int i = 0; i < group->size && !(assertion & MPI_MODE_NOCHECK); i++)
        send_order(win, rank_in_window(win, group, i), ORDER_POST, 0);
    return MPI_SUCCESS;
}

static bool has_posted(void *target)
{
    return ((struct target *)target)->posts > 0;
}

static void await_post(struct target *target)
{
    engine_wait_until(has_posted, target);
    target->posts--;
}

int mpi_win_start(struct group *group, int assertion, struct win *win)
{
    int code = check_assertion(assertion, MPI_MODE_NOCHECK);

    if (code || (code = check_subgroup(win->comm, group)) || (code = check_no_epoch(win)))
        return code;

    win->epoch = START_EPOCH;
    win->started = object_retain(group);
    for (int i = 0; i < group->size; i++) {
        struct target *target = &win->targets[rank_in_window(win, group, i)];

        if (!assertion)
            await_post(target);
        target->is_accessible = true;
    }
    return MPI_SUCCESS;
}

/* A target carries out orders in turn, so the last one need not wait for the others' effects. */
int mpi_win_complete(struct win *win)
{
    if (win->epoch != START_EPOCH)
        return fail(MPI_ERR_RMA_SYNC, "MPI_Win_start has not been called");

    bool may_fail = win->flavor == MPI_WIN_FLAVOR_DYNAMIC;
    int code = finish_all_accesses(win, may_fail ? AT_TARGET : AT_ORIGIN);

    for (int i = 0; i < win->started->size; i++) {
        int rank = rank_in_window(win, win->started, i);

        win->targets[rank].is_accessible = win->targets[rank].is_unconfirmed = false;
        send_order(win, rank, ORDER_COMPLETE, 0);
    }

    object_release(win->started);
    win->started = NULL;
    win->epoch = NO_EPOCH;
    return code;
}

static bool is_complete(void *any)
{
    const struct win *win = any;

    return win->origins_complete >= win->origins_expected;
}

static int end_exposure(struct win *win, bool waits, int *flag)
{
    if (!win->is_posted)
        return fail(MPI_ERR_RMA_SYNC, "MPI_Win_post has not been called");

    if (waits)
        engine_wait_until(is_complete, win);
    else
        engine_poll();

    *flag = is_complete(win);
    if (*flag) {
        win->origins_complete -= win->origins_expected;
        win->is_posted = false;
    }
    return MPI_SUCCESS;
}

int mpi_win_wait(struct win *win)
{
    return end_exposure(win, true, &(int){0});
}

int mpi_win_test(struct win *win, int *flag)
{
    return end_exposure(win, false, flag);
}

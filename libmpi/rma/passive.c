/* Passive synchronisation.
 *
 * A window's lock is a word in its owner's control block. A rank that can reach the word takes it
 * there if it is free. Everybody else joins a queue that the owner's service keeps, and while there
 * is a queue, nobody gets past it. */
#include "engine/progress.h"
#include "engine/receive.h"
#include "procedures.h"
#include "rma/order.h"

#include <stdlib.h>

/* Below these, the word counts shared holders. */
#define EXCLUSIVE (UINT32_C(1) << 31)
#define QUEUED (UINT32_C(1) << 30)

#define CALLS_BETWEEN_POLLS 64

static uint32_t share_of(enum hold hold)
{
    return hold == HOLDS_EXCLUSIVE ? EXCLUSIVE : hold == HOLDS_SHARED;
}

static bool try_lock(struct control *control, bool is_exclusive, uint32_t ignored)
{
    uint32_t obstacles = (is_exclusive ? UINT32_MAX : EXCLUSIVE | QUEUED) & ~ignored;
    uint32_t word = atomic_load_explicit(&control->lock, memory_order_relaxed);

    while (!(word & obstacles))
        if (atomic_compare_exchange_weak(&control->lock, &word,
                                         word + (is_exclusive ? EXCLUSIVE : 1)))
            return true;
    return false;
}

/* Whoever gives up the lock after QUEUED is set tells the owner, which then comes here again. */
static void grant_requests(struct win *win)
{
    struct control *control = win->targets[win->comm->rank].control;
    struct lock_request *request;

    while ((request = STAILQ_FIRST(&win->lock_requests)) &&
           try_lock(control, request->is_exclusive, QUEUED)) {
        STAILQ_REMOVE_HEAD(&win->lock_requests, entry);
        if (STAILQ_EMPTY(&win->lock_requests))
            atomic_fetch_and(&control->lock, ~QUEUED);

        send_copy(win, request->origin, envelope_in(win, win->comm->rank, TAG_LOCK), NULL, 0);
        free(request);
    }
}

void lock_requested(struct win *win, int origin, bool is_exclusive)
{
    struct lock_request *request = malloc(sizeof *request);

    if (!request)
        fatal("out of memory for a window's lock");

    *request = (struct lock_request){.origin = origin, .is_exclusive = is_exclusive};
    STAILQ_INSERT_TAIL(&win->lock_requests, request, entry);
    atomic_fetch_or(&win->targets[win->comm->rank].control->lock, QUEUED);
    grant_requests(win);
}

void lock_released(struct win *win, enum hold hold)
{
    atomic_fetch_sub(&win->targets[win->comm->rank].control->lock, share_of(hold));
    grant_requests(win);
}

COLD static void queue_for_lock(struct win *win, int rank, bool is_exclusive)
{
    struct receive grant = {.pattern = envelope_in(win, rank, TAG_LOCK), .urgent = true};

    send_order(win, rank, ORDER_LOCK, is_exclusive);
    engine_receive(&grant);

    peer_await(comm_peer(win->comm, rank), 1);
    engine_wait(&grant.completion);
    peer_await(comm_peer(win->comm, rank), -1);
}

static void acquire(struct win *win, int rank, enum hold hold)
{
    struct target *target = &win->targets[rank];
    bool is_exclusive = hold == HOLDS_EXCLUSIVE;

    target->hold = hold;
    if (hold != HOLDS_UNCHECKED && !(target->control && try_lock(target->control, is_exclusive, 0)))
        queue_for_lock(win, rank, is_exclusive);
    target->is_accessible = true;
}

static void release(struct win *win, int rank)
{
    struct target *target = &win->targets[rank];
    enum hold hold = target->hold;

    target->hold = HOLDS_NOTHING;
    target->is_accessible = false;

    if (!share_of(hold))
        atomic_thread_fence(memory_order_seq_cst);
    else if (!target->control)
        send_order(win, rank, ORDER_UNLOCK, hold);
    else if (atomic_fetch_sub(&target->control->lock, share_of(hold)) & QUEUED)
        send_order(win, rank, ORDER_UNLOCK, HOLDS_NOTHING);
}

static bool is_accessible(void *target)
{
    return ((struct target *)target)->is_accessible;
}

int window_open_access(struct win *win, int rank)
{
    struct target *target = &win->targets[rank];

    if (win->epoch == AFTER_FENCE)
        win->epoch = FENCE_EPOCH;
    else if (win->epoch != LOCK_ALL_EPOCH)
        return fail(MPI_ERR_RMA_SYNC,
                    "no fence, MPI_Win_start or lock has opened an epoch for rank %d", rank);
    else if (target->hold == HOLDS_NOTHING)
        acquire(win, rank, win->locks_all_unchecked ? HOLDS_UNCHECKED : HOLDS_SHARED);
    else
        engine_wait_until(is_accessible, target); /* another thread is at it */
    return MPI_SUCCESS;
}

int check_assertion(int assertion, int allowed)
{
    if (assertion & ~allowed)
        return fail(MPI_ERR_ASSERT, "assert is %d, which has modes that this call does not take",
                    assertion);
    return MPI_SUCCESS;
}

int check_no_epoch(const struct win *win)
{
    static const char *const openers[] = {
        [FENCE_EPOCH] = "MPI_Win_fence",
        [START_EPOCH] = "MPI_Win_start",
        [LOCK_EPOCH] = "MPI_Win_lock",
        [LOCK_ALL_EPOCH] = "MPI_Win_lock_all",
    };

    if (openers[win->epoch])
        return fail(MPI_ERR_RMA_SYNC, "an epoch that %s opened is still open", openers[win->epoch]);
    return MPI_SUCCESS;
}

int mpi_win_lock(int lock_type, int rank, int assertion, struct win *win)
{
    int code = check_assertion(assertion, MPI_MODE_NOCHECK);

    if (code || rank == MPI_PROC_NULL)
        return code;
    if (lock_type != MPI_LOCK_SHARED && lock_type != MPI_LOCK_EXCLUSIVE)
        return fail(MPI_ERR_LOCKTYPE, "lock_type is %d, which is no kind of lock", lock_type);
    if (!window_has_rank(win, rank))
        return fail_target_rank("rank", win, rank);
    if (win->epoch != LOCK_EPOCH && (code = check_no_epoch(win)))
        return code;
    if (win->targets[rank].hold != HOLDS_NOTHING)
        return fail(MPI_ERR_RMA_SYNC, "rank is %d, which this rank has locked already", rank);

    win->epoch = LOCK_EPOCH;
    win->locks_held++;
    acquire(win, rank,
            assertion                      ? HOLDS_UNCHECKED
            : lock_type == MPI_LOCK_SHARED ? HOLDS_SHARED
                                           : HOLDS_EXCLUSIVE);
    return MPI_SUCCESS;
}

COLD static int fail_not_locked(int rank)
{
    return fail(MPI_ERR_RMA_SYNC, "rank is %d, which this rank has not locked", rank);
}

/* A rank that loops on these calls is waiting for others, who may need its engine or its core. */
static void keep_serving(struct win *win)
{
    if (unlikely(++win->passive_calls % CALLS_BETWEEN_POLLS == 0))
        engine_poll();
}

static int finish_with(struct win *win, int rank, enum completeness completeness)
{
    const struct target *target = &win->targets[rank];

    return likely(!target->pending && !target->is_unconfirmed && !win->fault)
               ? MPI_SUCCESS
               : finish_accesses(win, rank, completeness);
}

int mpi_win_unlock(int rank, struct win *win)
{
    if (!window_has_rank(win, rank))
        return rank == MPI_PROC_NULL ? MPI_SUCCESS : fail_target_rank("rank", win, rank);
    if (win->epoch != LOCK_EPOCH || !win->targets[rank].is_accessible)
        return fail_not_locked(rank);

    int code = finish_with(win, rank, AT_TARGET);
    release(win, rank);
    if (--win->locks_held == 0)
        win->epoch = NO_EPOCH;
    keep_serving(win);
    return code;
}

/* A rank whose memory cannot be loaded from is locked when it is first accessed. */
int mpi_win_lock_all(int assertion, struct win *win)
{
    int code = check_assertion(assertion, MPI_MODE_NOCHECK);

    if (code || (code = check_no_epoch(win)))
        return code;

    win->epoch = LOCK_ALL_EPOCH;
    win->locks_all_unchecked = assertion;
    for (int rank = 0; rank < win->size; rank++)
        if (win->targets[rank].is_mapped || window_can_map(win, rank))
            window_open_access(win, rank);
    return MPI_SUCCESS;
}

int mpi_win_unlock_all(struct win *win)
{
    if (win->epoch != LOCK_ALL_EPOCH)
        return fail(MPI_ERR_RMA_SYNC, "MPI_Win_lock_all has not been called");

    int code = finish_all_accesses(win, AT_TARGET);
    for (int rank = 0; rank < win->size; rank++)
        if (win->targets[rank].is_accessible)
            release(win, rank);
    win->epoch = NO_EPOCH;
    return code;
}

static int flush(int rank, struct win *win, enum completeness completeness)
{
    if (unlikely(!window_has_rank(win, rank)))
        return rank == MPI_PROC_NULL ? MPI_SUCCESS : fail_target_rank("rank", win, rank);
    if (unlikely(win->epoch != LOCK_ALL_EPOCH && win->targets[rank].hold == HOLDS_NOTHING))
        return fail_not_locked(rank);

    if (completeness == AT_TARGET)
        atomic_thread_fence(memory_order_seq_cst);
    keep_serving(win);
    return finish_with(win, rank, completeness);
}

int mpi_win_flush(int rank, struct win *win)
{
    return flush(rank, win, AT_TARGET);
}

int mpi_win_flush_local(int rank, struct win *win)
{
    return flush(rank, win, AT_ORIGIN);
}

static int flush_all(struct win *win, enum completeness completeness)
{
    if (win->epoch != LOCK_EPOCH && win->epoch != LOCK_ALL_EPOCH)
        return fail(MPI_ERR_RMA_SYNC, "this rank holds no lock on the window");

    atomic_thread_fence(memory_order_seq_cst);
    keep_serving(win);
    return finish_all_accesses(win, completeness);
}

int mpi_win_flush_all(struct win *win)
{
    return flush_all(win, AT_TARGET);
}

int mpi_win_flush_local_all(struct win *win)
{
    return flush_all(win, AT_ORIGIN);
}

int mpi_win_sync(struct win *win)
{
    atomic_thread_fence(memory_order_seq_cst);
    keep_serving(win);
    return MPI_SUCCESS;
}

#include "board.h"

struct position board_survey(struct board *board, int ranks)
{
    struct progress *progress = progress_of(board, ranks);
    struct position oldest = {UINT64_MAX, 0};

    for (int rank = 0; rank < ranks; rank++) {
        struct position position;

        /* A round that belongs to a later call than the one read here can only understate. */
        position.call = atomic_load_explicit(&progress[rank].call, memory_order_acquire);
        position.round = atomic_load_explicit(&progress[rank].round, memory_order_acquire);
        if (is_before(position, oldest))
            oldest = position;
    }
    return oldest;
}

static void feed_the_starved(struct view view)
{
    keel_light_fence(view.call->host->node);
    if (atomic_load_explicit(&view.board->starved, memory_order_relaxed) > view.seat->is_starved)
        wake(view, EVERYBODY);
}

FLATTEN void board_show_round(struct keel_call *call, uint32_t round)
{
    struct view view = view_of(call);
    struct progress *own = &progress_of(view.board, view.size)[view.rank];

    atomic_store_explicit(&own->call, view.seat->call, memory_order_release);
    atomic_store_explicit(&own->round, round, memory_order_release);
    feed_the_starved(view);
}

FLATTEN void board_show_call(struct keel_call *call)
{
    struct view view = view_of(call);
    struct progress *own = &progress_of(view.board, view.size)[view.rank];

    if (view.seat->is_starved)
        atomic_fetch_sub(&view.board->starved, 1);
    view.seat->is_starved = false;

    atomic_store_explicit(&own->round, 0, memory_order_release);
    atomic_store_explicit(&own->call, view.seat->call, memory_order_release);
    feed_the_starved(view);
}

enum keel_progress finish_mismatched(struct keel_call *call, int rank, size_t given,
                                     size_t expected)
{
    call->host->mismatch(call, rank, given, expected);
    return finish(view_of(call), false);
}

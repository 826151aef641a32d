/* Ranks count their arrivals, and whoever completes a group combines it and goes on to the next
 * level. No rank waits for any one other, so on a crowded node each needs a single turn on a core.
 *
 * A group's result replaces the piece that its last rank posted. */
#include "algorithms.h"

static int last_of(struct view view, int first, int span)
{
    return (first + span < view.size ? first + span : view.size) - 1;
}

/* The group from `first` has `count` members, each of which stands for `span` ranks. */
static void combine_group(struct view view, int first, int count, int span)
{
    struct source *sources = view.seat->sources;
    size_t size = view.call->send.first.size;
    char *result = NULL;

    for (int member = 0; member < count; member++) {
        int rank = last_of(view, first + member * span, span);

        if (slot_of(view, rank)->size != size) {
            view.call->host->mismatch(view.call, rank, slot_of(view, rank)->size, size);
            return;
        }
        sources[member].operand = result = stream_piece(view, rank, 0);
    }
    combine_tree(view.call, result, sources, count, size);
}

static void arrive(struct view view)
{
    struct arrivals *level = view.board->arrivals;

    for (int span = 1; span < view.size; span *= RADIX) {
        int group = view.rank / (span * RADIX);
        int first = group * span * RADIX;
        int count = (last_of(view, first, span * RADIX) - first) / span + 1;

        if (atomic_fetch_add_explicit(&level[group].count, 1, memory_order_acq_rel) < count - 1)
            return;

        atomic_store_explicit(&level[group].count, 0, memory_order_relaxed);
        if (view.call->kind == KEEL_ALLREDUCE)
            combine_group(view, first, count, span);
        level += (view.size - 1) / (span * RADIX) + 1;
    }

    atomic_store_explicit(&view.board->release, view.seat->call + 1, memory_order_release);
    wake(view, EVERYBODY);
}

static bool post(struct view view)
{
    const struct keel_data *input = &view.call->send.first;
    char *room = stream_reserve(view, input->size, 0, input->size);

    if (!room)
        return false;

    keel_copy(room, input->base, input->size);
    stream_post(view, input->size, 0, input->size, view.rank);
    return true;
}

static FLATTEN enum keel_progress step(struct keel_call *call)
{
    struct view view = view_of(call);
    uint64_t *has_arrived = &call->state[0];
    struct keel_data output = call->receive.first;
    int last = view.size - 1;

    if (!*has_arrived) {
        if (call->kind == KEEL_ALLREDUCE && !post(view))
            return interrupt(view, false);
        *has_arrived = true;
        arrive(view);
    }

    if (!await_value(call, &view.board->release, view.seat->call + 1, 0))
        return KEEL_STUCK;
    if (call->kind == KEEL_BARRIER)
        return finish(view, true);
    if (slot_of(view, last)->size != output.size)
        return finish_mismatched(call, last, slot_of(view, last)->size, output.size);

    keel_copy(output.base, stream_piece(view, last, 0), output.size);
    return finish(view, output.size <= SLOT_BYTES);
}

const struct keel_algorithm last_arrival = {"last arrival", step};

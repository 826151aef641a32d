/* Collectives whose streams are one piece. These are all about latency, so each kind gets a step of
 * its own, compiled from the same source. */
#include "algorithms.h"

struct __attribute__((may_alias)) brief {
    bool has_posted;
    int taken; /* sources */
};

static inline struct brief *state_of(struct keel_call *call)
{
    return (struct brief *)call->state;
}

static ALWAYS_INLINE void fill(struct view view, enum keel_collective kind, char *room)
{
    struct keel_call *call = view.call;

    if (!is_personal(kind)) {
        keel_pack(call, &call->send.first, 0, room, call->send.first.size);
        return;
    }

    struct keel_data later = keel_run(&call->send, view.rank + 1, view.size - view.rank - 1);
    struct keel_data earlier = keel_run(&call->send, 0, view.rank);

    keel_pack(call, &later, 0, room, later.size);
    keel_pack(call, &earlier, 0, room + later.size, earlier.size);
}

/* The size of each stream, as this rank sees it. */
static ALWAYS_INLINE size_t stream_size(struct view view, enum keel_collective kind)
{
    const struct keel_call *call = view.call;

    if (kind == KEEL_BARRIER)
        return 0;
    if (!is_personal(kind))
        return call->send.first.size;
    return (writes(view, kind) ? call->send : call->receive).first.size * (size_t)(view.size - 1);
}

/* Does this rank's writing, unless that is done. False if there is no room yet. */
static ALWAYS_INLINE bool post(struct view view, enum keel_collective kind, int reader)
{
    struct brief *state = state_of(view.call);
    size_t size = stream_size(view, kind);
    struct keel_data to;
    struct keel_data from;

    if (unlikely(state->has_posted))
        return true;

    if (writes(view, kind)) {
        char *room = stream_reserve(view, size, 0, size);

        if (unlikely(!room))
            return false;
        if (kind != KEEL_BARRIER)
            fill(view, kind, room);
        stream_post(view, size, 0, size, reader);
    }

    if (kind != KEEL_BARRIER && kind < KEEL_REDUCE && find_own_block(view, kind, &to, &from))
        keel_deliver(view.call, to, from);
    state->has_posted = true;
    return true;
}

/* False if the stream is not what this rank expects. A block that is too short does no harm. */
static ALWAYS_INLINE bool take_block(struct view view, enum keel_collective kind, int writer,
                                     size_t size)
{
    struct keel_call *call = view.call;
    struct keel_data to = keel_run(&call->receive, is_from_root(kind) ? 0 : writer, 1);
    size_t blocks = is_personal(kind) ? (size_t)(view.size - 1) : 1;
    size_t block = likely(size == to.size * blocks) ? to.size : size / blocks;

    if (unlikely(block > to.size || size > brief_limit(call))) {
        call->host->mismatch(call, writer, block, to.size);
        return false;
    }

    size_t offset = is_personal(kind) ? turn_of(view, writer, view.rank) * block : 0;

    keel_unpack(call, &to, 0, stream_piece(view, writer, 0) + offset, block);
    return true;
}

static ALWAYS_INLINE enum keel_progress step(struct keel_call *call, enum keel_collective kind)
{
    struct view view = view_of(call);
    struct range sources = sources_of(view, kind);
    size_t size = stream_size(view, kind);
    size_t offset = wanted_begin(view, kind);

    if (unlikely(!post(view, kind, readers(view, kind))))
        return interrupt(view, false);

    for (int rank = sources.first + state_of(call)->taken; rank < sources.end; rank++) {
        if (rank == view.rank) {
            if (kind >= KEEL_REDUCE)
                view.seat->sources[rank].operand = offset_by(call->send.first.base, offset);
            continue;
        }

        struct slot *slot = stream_find(view, rank);

        if (unlikely(!slot)) {
            state_of(call)->taken = rank - sources.first;
            return KEEL_STUCK;
        }

        if (kind >= KEEL_REDUCE && unlikely(slot->size != size))
            return finish_mismatched(call, rank, slot->size, size);
        if (kind >= KEEL_REDUCE)
            view.seat->sources[rank].operand = stream_piece(view, rank, 0) + offset;
        else if (kind != KEEL_BARRIER && !take_block(view, kind, rank, slot->size))
            return finish(view, false);
    }

    if (kind >= KEEL_REDUCE)
        combine_tree(call, call->receive.first.base, view.seat->sources, sources.end,
                     call->receive.first.size);
    return finish(view, size <= SLOT_BYTES);
}

#define STEP_OF(kind)                                                                              \
    static enum keel_progress step_##kind(struct keel_call *call)                                  \
    {                                                                                              \
        return step(call, KEEL_##kind);                                                            \
    }

STEP_OF(BARRIER)
STEP_OF(BCAST)
STEP_OF(GATHER)
STEP_OF(SCATTER)
STEP_OF(ALLGATHER)
STEP_OF(ALLTOALL)
STEP_OF(REDUCE)
STEP_OF(ALLREDUCE)
STEP_OF(REDUCE_SCATTER)
STEP_OF(SCAN)
STEP_OF(EXSCAN)

#define BRIEF(kind) [KEEL_##kind] = {"one piece", step_##kind}

const struct keel_algorithm brief_algorithms[] = {
    BRIEF(BARRIER),        BRIEF(BCAST),    BRIEF(GATHER), BRIEF(SCATTER),
    BRIEF(ALLGATHER),      BRIEF(ALLTOALL), BRIEF(REDUCE), BRIEF(ALLREDUCE),
    BRIEF(REDUCE_SCATTER), BRIEF(SCAN),     BRIEF(EXSCAN),
};

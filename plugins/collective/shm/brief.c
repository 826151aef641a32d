/* Collectives whose streams are one piece. These are all about latency, so each kind gets a step of
 * its own, compiled from the same source. A move that meets anything else goes on as a stream. */
#include "algorithms.h"

static ALWAYS_INLINE void fill(struct view view, enum keel_collective kind, char *room)
{
    struct keel_call *call = view.call;

    if (!is_personal(kind)) {
        keel_pack(call, &call->send.first, 0, room, call->send.first.size);
        return;
    }

    if (call->irregular) {
        lay_out(view, kind, (uint64_t *)room);
        room += directory_size(view);
    }
    for (int turn = 0; turn < view.size - 1; turn++) {
        struct keel_data block = outgoing_block(view, kind, turn);

        keel_pack(call, &block, 0, room, block.size);
        room += block.size;
    }
}

/* False if there is no room yet. */
static ALWAYS_INLINE bool post(struct view view, enum keel_collective kind, size_t size)
{
    char *room = stream_reserve(view, size, 0, size);

    if (unlikely(!room))
        return false;

    if (kind != KEEL_BARRIER)
        fill(view, kind, room);
    stream_post(view, size, 0, size, readers(view, kind));
    return true;
}

/* False unless the stream is one piece, and holds the block that this rank expects. */
static ALWAYS_INLINE bool take_block(struct view view, enum keel_collective kind, int writer)
{
    struct keel_data to = incoming_block(view, kind, writer);
    size_t size = slot_of(view, writer)->size;

    if (size > SLOT_BYTES && unlikely(size > slot_of(view, writer)->piece))
        return false;

    struct extent part = incoming_part(view, kind, writer, to.size);

    if (unlikely(part.size != to.size))
        return false;

    keel_unpack(view.call, &to, 0, stream_piece(view, writer, 0) + part.begin, to.size);
    stream_leave(view, writer, 0);
    return true;
}

/* A slot is enough for every stream of the call, as far as this rank can tell. */
static ALWAYS_INLINE bool is_quiet(struct view view, enum keel_collective kind)
{
    const struct keel_call *call = view.call;
    size_t block = kind == KEEL_SCATTER ? call->receive.first.size : call->send.first.size;

    return !call->irregular &&
           block * (is_personal(kind) ? (size_t)view.size - 1 : 1) <= SLOT_BYTES;
}

static ALWAYS_INLINE enum keel_progress move(struct keel_call *call, enum keel_collective kind)
{
    struct view view = view_of(call);
    struct stage *stage = stage_of(call);
    struct range sources = sources_of(view, kind);

    if (unlikely(stage->is_streaming))
        return step_as_stream(call);

    if (likely(!stage->has_posted)) {
        struct keel_data to = {0};
        struct keel_data from = {0};
        bool has_own = find_own_block(view, kind, &to, &from);
        size_t size = writes(view, kind) ? lay_out(view, kind, NULL) : 0;

        if (call->irregular && unlikely(size > brief_limit(call) || from.size > brief_limit(call)))
            return step_as_stream(call);
        if (writes(view, kind) && unlikely(!post(view, kind, size)))
            return interrupt(view, false);

        if (has_own)
            keel_deliver(call, to, from);
        stage->has_posted = true;
    }

    for (int rank = sources.first + stage->taken; rank < sources.end; rank++) {
        if (rank == view.rank)
            continue;

        if (unlikely(!stream_find(view, rank))) {
            stage->taken = rank - sources.first;
            return KEEL_STUCK;
        }
        if (unlikely(!take_block(view, kind, rank)))
            return step_as_stream(call);
    }
    return finish(view, is_quiet(view, kind));
}

/* A barrier is a reduction of nothing. */
static ALWAYS_INLINE enum keel_progress reduce(struct keel_call *call, enum keel_collective kind)
{
    struct view view = view_of(call);
    struct stage *stage = stage_of(call);
    struct source *sources = view.seat->sources;
    size_t size = kind == KEEL_BARRIER ? 0 : call->send.first.size;
    size_t offset = wanted_begin(view, kind);
    int count = sources_of(view, kind).end;

    if (likely(!stage->has_posted) && writes(view, kind) && unlikely(!post(view, kind, size)))
        return interrupt(view, false);
    stage->has_posted = true;
    sources[view.rank].operand = offset_by(call->send.first.base, offset);

    for (int rank = stage->taken; rank < count; rank++) {
        if (rank == view.rank)
            continue;

        if (unlikely(!stream_find(view, rank))) {
            stage->taken = rank;
            return KEEL_STUCK;
        }
        if (kind == KEEL_BARRIER)
            continue;

        if (unlikely(slot_of(view, rank)->size != size))
            return finish_mismatched(call, rank, slot_of(view, rank)->size, size);
        sources[rank].operand = stream_piece(view, rank, 0) + offset;
    }

    if (kind != KEEL_BARRIER)
        combine_tree(call, call->receive.first.base, sources, count, call->receive.first.size);
    if (size > SLOT_BYTES && view.size == 2 && count > 1 - view.rank)
        stream_leave(view, 1 - view.rank, 0);
    return finish(view, size <= SLOT_BYTES);
}

#define STEP_OF(kind, algorithm)                                                                   \
    static FLATTEN enum keel_progress step_##kind(struct keel_call *call)                          \
    {                                                                                              \
        return algorithm(call, KEEL_##kind);                                                       \
    }

STEP_OF(BCAST, move)
STEP_OF(GATHER, move)
STEP_OF(SCATTER, move)
STEP_OF(ALLGATHER, move)
STEP_OF(ALLTOALL, move)
STEP_OF(BARRIER, reduce)
STEP_OF(REDUCE, reduce)
STEP_OF(ALLREDUCE, reduce)
STEP_OF(REDUCE_SCATTER, reduce)
STEP_OF(SCAN, reduce)
STEP_OF(EXSCAN, reduce)

#define BRIEF(kind) [KEEL_##kind] = {"one piece", step_##kind}

const struct keel_algorithm brief_algorithms[] = {
    BRIEF(BARRIER),        BRIEF(BCAST),    BRIEF(GATHER), BRIEF(SCATTER),
    BRIEF(ALLGATHER),      BRIEF(ALLTOALL), BRIEF(REDUCE), BRIEF(ALLREDUCE),
    BRIEF(REDUCE_SCATTER), BRIEF(SCAN),     BRIEF(EXSCAN),
};

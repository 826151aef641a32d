/* Long reductions. Operands are combined straight out of the pieces that their ranks have posted.
 *
 * Unsliced, a round is the next piece of the vector, and each reader combines all of it. Sliced, a
 * round holds a slice for each rank, who combines it and leaves the result in the pieces, from
 * which the readers collect. */
#include "algorithms.h"

struct __attribute__((may_alias)) pipeline {
    size_t slice; /* the most bytes in one; 0 at the start */
    uint32_t rounds;

    /* How many rounds have passed each stage. */
    uint32_t posted;
    uint32_t combined;
    uint32_t collected;

    bool is_sliced;
    bool has_failed;
};

/* Where in the input a slice lies. */
static struct extent slice_of(struct view view, const struct pipeline *pipeline, uint32_t round,
                              int owner)
{
    const struct keel_call *call = view.call;
    size_t begin = round * pipeline->slice;
    size_t end = call->send.first.size;

    if (pipeline->is_sliced && call->kind == KEEL_REDUCE_SCATTER) {
        begin += keel_bound(call, owner);
        end = keel_bound(call, owner + 1);
    } else if (pipeline->is_sliced) {
        begin = begin * (size_t)view.size + (size_t)owner * pipeline->slice;
    }
    return begin < end ? (struct extent){begin, least(pipeline->slice, end - begin)}
                       : (struct extent){0, 0};
}

/* The most bytes that one rank combines. */
static size_t longest_share(struct view view)
{
    const struct keel_call *call = view.call;
    size_t unit = call->reduction->unit;
    size_t longest = 0;

    if (call->kind != KEEL_REDUCE_SCATTER)
        return ((call->send.first.size / unit - 1) / (size_t)view.size + 1) * unit;

    for (int rank = 0; rank < view.size; rank++)
        if (keel_bound(call, rank + 1) - keel_bound(call, rank) > longest)
            longest = keel_bound(call, rank + 1) - keel_bound(call, rank);
    return longest;
}

static void begin(struct view view, struct pipeline *pipeline, bool is_sliced)
{
    const struct keel_call *call = view.call;
    size_t share = is_sliced ? longest_share(view) : call->send.first.size;
    size_t most = least(piece_size_for(call, share), share);
    size_t unit = call->reduction->unit;

    if (is_sliced)
        most = least(most, PIECE_LIMIT / (size_t)view.size);

    *pipeline = (struct pipeline){.is_sliced = is_sliced};
    pipeline->slice = most > unit ? most - most % unit : unit;
    pipeline->rounds = (uint32_t)((share - 1) / pipeline->slice + 1);

    if (!is_sliced && !writes(view, call->kind))
        pipeline->posted = pipeline->rounds;
}

/* Only a scan, which works in the pieces, needs a rank's own slice there. */
static void fill(struct view view, const struct pipeline *pipeline, char *room)
{
    const struct keel_call *call = view.call;

    for (int owner = 0; owner < (pipeline->is_sliced ? view.size : 1); owner++) {
        struct extent slice = slice_of(view, pipeline, pipeline->posted, owner);

        if (!pipeline->is_sliced || owner != view.rank || is_scan(call->kind))
            ring_fill(room + (size_t)owner * pipeline->slice, call->send.first.base + slice.begin,
                      slice.size);
    }
}

static bool post(struct view view, struct pipeline *pipeline)
{
    size_t size = view.call->send.first.size;
    size_t piece = pipeline->slice * (pipeline->is_sliced ? (size_t)view.size : 1);
    char *room = pipeline->posted < pipeline->rounds
                     ? stream_reserve(view, size, pipeline->posted, piece)
                     : NULL;

    if (!room)
        return false;

    fill(view, pipeline, room);
    stream_post(view, size, pipeline->posted++, piece,
                pipeline->is_sliced ? EVERYBODY : readers(view, view.call->kind));
    return true;
}

/* Points the first `count` sources at `offset` in their pieces, if all of those are there. */
static bool find_operands(struct view view, struct pipeline *pipeline, int count, size_t offset)
{
    struct keel_call *call = view.call;

    for (int rank = 0; rank < count; rank++) {
        if (rank == view.rank)
            continue;

        struct slot *slot = stream_find(view, rank);

        if (slot && slot->size != call->send.first.size) {
            call->host->mismatch(call, rank, slot->size, call->send.first.size);
            pipeline->has_failed = true;
        }
        if (!slot || pipeline->has_failed || !stream_has(slot, pipeline->combined))
            return false;

        view.seat->sources[rank].operand = stream_piece(view, rank, pipeline->combined) + offset;
    }
    return true;
}

static bool combine_whole(struct view view, struct pipeline *pipeline)
{
    const struct keel_call *call = view.call;
    struct source *sources = view.seat->sources;
    struct extent piece = slice_of(view, pipeline, pipeline->combined, 0);
    int count = sources_of(view, call->kind).end;

    /* Of that piece, this rank wants from `first` to `end`. */
    size_t wanted = wanted_begin(view, call->kind);
    size_t first = piece.begin > wanted ? piece.begin : wanted;
    size_t end = least(piece.begin + piece.size, wanted + call->receive.first.size);

    if (count == 0 || first >= end)
        return true;
    if (!find_operands(view, pipeline, count, first - piece.begin))
        return false;

    sources[view.rank].operand = call->send.first.base + first;
    combine_tree(call, call->receive.first.base + (first - wanted), sources, count, end - first);
    if (view.size == 2 && count > 1 - view.rank)
        stream_leave(view, 1 - view.rank, pipeline->combined);
    return true;
}

/* Turns each operand into the tree of those up to it. */
static void scan_in_place(struct view view, size_t size)
{
    const struct source *sources = view.seat->sources;

    for (int bit = 1; bit < view.size; bit *= 2)
        for (int rank = bit; rank < view.size; rank = (rank + 1) | bit)
            keel_combine(view.call, (char *)sources[rank].operand,
                         sources[(rank & -bit) - 1].operand, sources[rank].operand, size);
}

static bool combine_slice(struct view view, struct pipeline *pipeline)
{
    const struct keel_call *call = view.call;
    struct source *sources = view.seat->sources;
    uint32_t round = pipeline->combined;
    struct extent slice = slice_of(view, pipeline, round, view.rank);
    size_t offset = (size_t)view.rank * pipeline->slice;
    char *own = stream_piece(view, view.rank, round) + offset;

    if (!find_operands(view, pipeline, view.size, offset))
        return false;

    sources[view.rank].operand = is_scan(call->kind) ? own : call->send.first.base + slice.begin;
    if (call->kind == KEEL_REDUCE_SCATTER) {
        combine_tree(call, offset_by(call->receive.first.base, round * pipeline->slice), sources,
                     view.size, slice.size);
        return true;
    }

    if (is_scan(call->kind))
        scan_in_place(view, slice.size);
    else
        combine_tree(call, own, sources, view.size, slice.size);

    atomic_store_explicit(&slot_of(view, view.rank)->reduced, round + 1, memory_order_release);
    wake(view, readers(view, call->kind));
    return true;
}

/* A round is posted before it is combined, since the result may overwrite the input. */
static bool combine(struct view view, struct pipeline *pipeline)
{
    if (pipeline->combined == pipeline->posted ||
        !(pipeline->is_sliced ? combine_slice : combine_whole)(view, pipeline))
        return false;

    pipeline->combined++;
    return true;
}

static bool collect_slices(struct view view, const struct pipeline *pipeline)
{
    const struct keel_call *call = view.call;
    uint32_t round = pipeline->collected;
    int last_operand = sources_of(view, call->kind).end - 1;

    if (call->kind == KEEL_REDUCE_SCATTER || last_operand < 0)
        return true;

    for (int owner = 0; owner < view.size; owner++)
        if (atomic_load_explicit(&slot_of(view, owner)->reduced, memory_order_acquire) <= round)
            return false;

    for (int owner = 0; owner < view.size; owner++) {
        struct extent slice = slice_of(view, pipeline, round, owner);
        const char *piece = stream_piece(view, is_scan(call->kind) ? last_operand : owner, round);

        keel_copy(call->receive.first.base + slice.begin, piece + (size_t)owner * pipeline->slice,
                  slice.size);
    }
    return true;
}

static bool collect(struct view view, struct pipeline *pipeline)
{
    if (pipeline->collected == pipeline->combined ||
        (pipeline->is_sliced && !collect_slices(view, pipeline)))
        return false;

    if (++pipeline->collected < pipeline->rounds)
        board_show_round(view.call, pipeline->collected);
    return true;
}

static enum keel_progress step(struct keel_call *call, bool is_sliced)
{
    struct view view = view_of(call);
    struct pipeline *pipeline = (struct pipeline *)call->state;

    if (pipeline->slice == 0)
        begin(view, pipeline, is_sliced);

    for (bool has_moved = false;; has_moved = true) {
        bool moves = post(view, pipeline);

        moves |= combine(view, pipeline);
        moves |= collect(view, pipeline);

        if (pipeline->collected == pipeline->rounds || pipeline->has_failed)
            return finish(view, false);
        if (!moves)
            return interrupt(view, has_moved);
    }
}

static FLATTEN enum keel_progress step_whole(struct keel_call *call)
{
    return step(call, false);
}

static FLATTEN enum keel_progress step_sliced(struct keel_call *call)
{
    return step(call, true);
}

const struct keel_algorithm streamed_reduction = {"stream", step_whole};
const struct keel_algorithm sliced_reduction = {"sliced stream", step_sliced};

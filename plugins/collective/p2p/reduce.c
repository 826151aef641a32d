/* Reductions, along the combining tree.
 *
 * That tree splits a team into blocks, one for each bit of its size, the largest first. Each block
 * reduces by recursive doubling, and then hands its result to the next larger, so that the first
 * block ends with it all. A long vector is sliced too: each doubling halves what a rank holds. */
#include "p2p.h"

struct reducer {
    struct keel_call *call;
    bool sliced;
    int top; /* the size of the first block, and the number of segments in the vector */

    /* This rank's block, and its place there. */
    int first;
    int width;
    int index;

    /* Whole vectors. The partial result is `held`: first the input, and then `work`. */
    const char *held;
    char *work;
    char *incoming;
};

static struct reducer reducer_for(struct keel_call *call, bool sliced, bool gets_all)
{
    const struct keel_team *team = call->team;
    size_t size = call->send.first.size;
    int width = keel_power_within(team->size ^ team->rank);

    return (struct reducer){
        .call = call,
        .sliced = sliced,
        .top = keel_power_within(team->size),
        .first = team->rank & -width,
        .width = width,
        .index = team->rank & (width - 1),
        .held = call->send.first.base,
        .work = gets_all ? call->receive.first.base : keel_scratch(call, size).base,
        .incoming = keel_scratch(call, size).base,
    };
}

/* In a reduce-scatter a segment is the parts of one rank or two. This gives the first. */
static int first_rank_of(const struct reducer *reducer, int segment)
{
    return (int)even_bound((size_t)reducer->call->team->size, segment, reducer->top);
}

static size_t segment_bound(const struct reducer *reducer, int segment)
{
    const struct keel_call *call = reducer->call;
    size_t unit = call->reduction->unit;

    if (call->kind == KEEL_REDUCE_SCATTER)
        return keel_bound(call, first_rank_of(reducer, segment));
    return even_bound(call->send.first.size / unit, segment, reducer->top) * unit;
}

/* The first segment that `index` holds among `width` ranks: its bits, reversed. */
static int segment_of(const struct reducer *reducer, int index, int width)
{
    int segment = 0;

    for (int bit = 1; bit < width; bit *= 2)
        if (index & bit)
            segment += reducer->top / bit / 2;
    return segment;
}

/* What `index` holds of a vector, among `width` ranks. */
static struct keel_data slice_of(const struct reducer *reducer, const char *vector, int index,
                                 int width)
{
    if (!reducer->sliced)
        return keel_bytes(vector, reducer->call->send.first.size);

    int segment = segment_of(reducer, index, width);

    return keel_part(vector, segment_bound(reducer, segment),
                     segment_bound(reducer, segment + reducer->top / width));
}

/* Combines what has come in with this rank's slice among `width`. */
static void absorb(struct reducer *reducer, int width, bool came_from_left)
{
    struct keel_data to = slice_of(reducer, reducer->work, reducer->index, width);
    const char *own = slice_of(reducer, reducer->held, reducer->index, width).base;
    const char *other = slice_of(reducer, reducer->incoming, reducer->index, width).base;

    keel_add_combine(reducer->call, to.base, came_from_left ? other : own,
                     came_from_left ? own : other, to.size);
    reducer->held = reducer->work;
}

static void reduce_within_block(struct reducer *reducer)
{
    int index = reducer->index;

    for (int bit = 1; bit < reducer->width; bit *= 2) {
        int partner = reducer->first + (index ^ bit);

        keel_add_exchange(reducer->call, partner,
                          slice_of(reducer, reducer->held, index ^ bit, 2 * bit), partner,
                          slice_of(reducer, reducer->incoming, index, 2 * bit));
        absorb(reducer, 2 * bit, index & bit);
    }
}

/* The result of the `narrower` ranks of the next block spreads through this one, down a tree. */
static void absorb_next_block(struct reducer *reducer, int narrower)
{
    struct keel_call *call = reducer->call;
    int rank = call->team->rank;
    int index = reducer->index;
    int spread = index < narrower ? narrower : 2 * keel_power_within(index);
    int source = index < narrower ? rank + reducer->width : rank - spread / 2;

    keel_add_receive(call, source, slice_of(reducer, reducer->incoming, index, spread));
    keel_add_wait(call);

    for (; spread < reducer->width; spread *= 2)
        keel_add_send(call, rank + spread,
                      slice_of(reducer, reducer->incoming, index + spread, 2 * spread));
    absorb(reducer, reducer->width, false);
}

/* Leaves the result in `work`, among the ranks of the first block. */
static void reduce_to_first_block(struct reducer *reducer)
{
    struct keel_call *call = reducer->call;
    int later_ranks = call->team->size & (reducer->width - 1);
    int wider = reducer->first & -reducer->first;

    reduce_within_block(reducer);
    if (later_ranks > 0)
        absorb_next_block(reducer, keel_power_within(later_ranks));
    if (wider > 0)
        keel_add_send(call, call->team->rank - wider,
                      slice_of(reducer, reducer->held, reducer->index, reducer->width));
    keel_add_wait(call);
}

static bool is_long(const struct keel_call *call)
{
    return call->send.first.size > SHORT_VECTOR && call->send.first.size > call->reduction->unit;
}

const struct keel_algorithm *plan_allreduce(struct keel_call *call)
{
    static const struct keel_algorithm doubling = {.name = "recursive doubling"};
    static const struct keel_algorithm halving = {.name = "recursive halving, then doubling"};
    struct reducer reducer = reducer_for(call, is_long(call), true);
    int rank = call->team->rank;

    reduce_to_first_block(&reducer);
    if (rank >= reducer.top) {
        keel_add_receive(call, rank - reducer.top, call->receive.first);
        return reducer.sliced ? &halving : &doubling;
    }

    for (int bit = reducer.top / 2; reducer.sliced && bit > 0; bit /= 2)
        keel_add_exchange(call, rank ^ bit, slice_of(&reducer, reducer.work, rank, 2 * bit),
                          rank ^ bit, slice_of(&reducer, reducer.work, rank ^ bit, 2 * bit));
    if (rank < call->team->size - reducer.top)
        keel_add_send(call, rank + reducer.top, call->receive.first);
    return reducer.sliced ? &halving : &doubling;
}

static void gather_slices(const struct reducer *reducer, int collector)
{
    struct keel_call *call = reducer->call;
    int rank = call->team->rank;

    for (int bit = reducer->top / 2; bit > 0; bit /= 2) {
        if ((rank ^ collector) & bit) {
            keel_add_wait(call);
            keel_add_send(call, rank ^ bit, slice_of(reducer, reducer->work, rank, 2 * bit));
            return;
        }
        keel_add_receive(call, rank ^ bit, slice_of(reducer, reducer->work, rank ^ bit, 2 * bit));
    }
    keel_add_wait(call);
}

static void add_sliced_reduce(struct keel_call *call)
{
    struct reducer reducer = reducer_for(call, true, call->team->rank == call->root);
    struct keel_data result = keel_bytes(reducer.work, call->send.first.size);
    int collector = call->root & (reducer.top - 1);

    reduce_to_first_block(&reducer);
    if (call->team->rank < reducer.top)
        gather_slices(&reducer, collector);
    add_handover(call, collector, result, call->root, result);
}

/* Who holds the result of the `width` ranks from `first`: the root if it is among them. */
static int holder_of(const struct keel_call *call, int first, int width)
{
    return (call->root & -width) == first ? call->root : first;
}

static void add_tree_reduce(struct keel_call *call)
{
    int rank = call->team->rank;
    struct reducer reducer = reducer_for(call, false, rank == call->root);

    for (int width = 1; width < call->team->size; width *= 2) {
        int other = (rank & -width) ^ width;

        if (other >= call->team->size)
            continue;

        int partner = holder_of(call, other, width);

        if (holder_of(call, rank & (-2 * width), 2 * width) != rank) {
            keel_add_send(call, partner, slice_of(&reducer, reducer.held, 0, 1));
            return;
        }

        keel_add_receive(call, partner, slice_of(&reducer, reducer.incoming, 0, 1));
        keel_add_wait(call);
        absorb(&reducer, 1, partner < rank);
    }
}

const struct keel_algorithm *plan_reduce(struct keel_call *call)
{
    static const struct keel_algorithm binomial = {.name = "binomial tree"};
    static const struct keel_algorithm halving = {.name = "recursive halving, then gather"};

    if (!is_long(call) || call->team->size <= FEW_RANKS) {
        add_tree_reduce(call);
        return &binomial;
    }

    add_sliced_reduce(call);
    return &halving;
}

const struct keel_algorithm *plan_reduce_scatter(struct keel_call *call)
{
    static const struct keel_algorithm halving = {.name = "recursive halving"};
    const struct keel_team *team = call->team;
    struct reducer reducer = reducer_for(call, true, false);
    int wanted = (int)((((int64_t)team->rank + 1) * reducer.top - 1) / team->size);
    int held = segment_of(&reducer, team->rank, reducer.top);

    /* Reversing bits also leads from a segment to the rank that holds it. */
    reduce_to_first_block(&reducer);
    keel_add_receive(call, segment_of(&reducer, wanted, reducer.top), call->receive.first);
    if (team->rank >= reducer.top)
        return &halving;

    for (int rank = first_rank_of(&reducer, held); rank < first_rank_of(&reducer, held + 1); rank++)
        keel_add_send(call, rank,
                      keel_part(reducer.work, keel_bound(call, rank), keel_bound(call, rank + 1)));
    return &halving;
}

/* At each doubling, a rank holds the total of its block and the prefix within it. */
const struct keel_algorithm *plan_scan(struct keel_call *call)
{
    static const struct keel_algorithm doubling = {.name = "recursive doubling"};
    struct reducer total = reducer_for(call, false, false);
    struct keel_data incoming = slice_of(&total, total.incoming, 0, 1);
    struct keel_data output = call->receive.first;
    bool has_prefix = call->kind == KEEL_SCAN;
    int rank = call->team->rank;

    if (has_prefix)
        keel_add_copy(call, output, call->send.first);

    for (int bit = 1; bit < call->team->size; bit *= 2) {
        bool is_later = rank & bit;
        bool needs_total = (rank | (2 * bit - 1)) < call->team->size - 1;

        if ((rank ^ bit) >= call->team->size)
            continue;

        if (is_later || needs_total)
            keel_add_receive(call, rank ^ bit, incoming);
        if (!is_later || needs_total)
            keel_add_send(call, rank ^ bit, slice_of(&total, total.held, 0, 1));
        keel_add_wait(call);

        if (needs_total)
            absorb(&total, 1, is_later);
        if (is_later && has_prefix)
            keel_add_combine(call, output.base, incoming.base, output.base, output.size);
        else if (is_later)
            keel_add_copy(call, output, incoming);
        has_prefix |= is_later;
    }
    return &doubling;
}

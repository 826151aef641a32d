/* Barrier and allgather: every rank hears from every other. */
#include "p2p.h"

const struct keel_algorithm *plan_barrier(struct keel_call *call)
{
    static const struct keel_algorithm dissemination = {.name = "dissemination"};
    const struct keel_team *team = call->team;

    for (int distance = 1; distance < team->size; distance *= 2)
        keel_add_exchange(call, rank_after(team, team->rank, distance), keel_bytes(NULL, 0),
                          rank_before(team, team->rank, distance), keel_bytes(NULL, 0));
    return &dissemination;
}

static struct keel_data run_of(const struct parts *parts, int ranks, int first, int end)
{
    if (parts->bounds)
        return keel_part(parts->base, parts->bounds[first], parts->bounds[end]);
    return keel_part(parts->base, even_bound(parts->size, first, ranks),
                     even_bound(parts->size, end, ranks));
}

/* Moves the parts of `count` ranks from `owner` on: in two messages, if they wrap around. */
static void add_run(struct keel_call *call, const struct parts *parts, int owner, int count,
                    int peer, void (*add)(struct keel_call *, int, struct keel_data))
{
    int ranks = call->team->size;
    int first = rank_before(call->team, owner, parts->origin);
    int straight = lesser(count, ranks - first);

    add(call, peer, run_of(parts, ranks, first, first + straight));
    if (straight < count)
        add(call, peer, run_of(parts, ranks, 0, count - straight));
}

void add_circulant_allgather(struct keel_call *call, const struct parts *parts)
{
    const struct keel_team *team = call->team;

    for (int held = 1; held < team->size; held *= 2) {
        int count = lesser(held, team->size - held);
        int source = rank_after(team, team->rank, held);
        int target = rank_before(team, team->rank, held);

        if (!parts->origin_has_all || team->rank != parts->origin)
            add_run(call, parts, source, count, source, keel_add_receive);
        if (!parts->origin_has_all || target != parts->origin)
            add_run(call, parts, team->rank, count, target, keel_add_send);
        keel_add_wait(call);
    }
}

void unpack_blocks(struct keel_call *call, char *packed, size_t count)
{
    for (int index = 0; (size_t)index < count; index++) {
        struct keel_data block = keel_block(&call->receive, index);

        keel_unpack(call, &block, 0, packed, block.size);
        packed += block.size;
    }
}

static const size_t *bounds_of(struct keel_call *call)
{
    int ranks = call->team->size;
    size_t *bounds = call->host->scratch(call, ((size_t)ranks + 1) * sizeof *bounds);

    if (!bounds)
        return NULL;

    bounds[0] = 0;
    for (int rank = 0; rank < ranks; rank++)
        bounds[rank + 1] = bounds[rank] + keel_block(&call->receive, rank).size;
    return bounds;
}

static void add_doubling(struct keel_call *call, size_t total)
{
    const struct keel_team *team = call->team;
    bool is_packed = !call->irregular && !call->receive.first.type;
    struct parts parts = {
        .base = is_packed ? call->receive.first.base : keel_scratch(call, total).base,
        .size = total,
        .bounds = call->irregular ? bounds_of(call) : NULL,
    };

    keel_add_copy(call, run_of(&parts, team->size, team->rank, team->rank + 1), call->send.first);
    add_circulant_allgather(call, &parts);
    if (!is_packed)
        keel_add_work(call, unpack_blocks, parts.base, (size_t)team->size);
}

static void add_ring(struct keel_call *call)
{
    const struct keel_team *team = call->team;
    int next = rank_after(team, team->rank, 1);
    int previous = rank_before(team, team->rank, 1);

    keel_add_copy(call, keel_block(&call->receive, team->rank), call->send.first);
    for (int turn = 0; turn < team->size - 1; turn++)
        keel_add_exchange(call, next,
                          keel_block(&call->receive, rank_before(team, team->rank, turn)), previous,
                          keel_block(&call->receive, rank_before(team, previous, turn)));
}

const struct keel_algorithm *plan_allgather(struct keel_call *call)
{
    static const struct keel_algorithm doubling = {.name = "circulant doubling"};
    static const struct keel_algorithm ring = {.name = "ring"};
    int ranks = call->team->size;

    if (ranks <= FEW_RANKS)
        return plan_pairwise(call);

    /* Every rank knows the sizes of all the blocks, even if they are irregular. */
    size_t total = keel_total_size(&call->receive, ranks);

    if (total / (size_t)ranks <= SHORT_RING_BLOCK) {
        add_doubling(call, total);
        return &doubling;
    }

    add_ring(call);
    return &ring;
}

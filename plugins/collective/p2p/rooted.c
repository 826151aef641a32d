/* Broadcast, gather and scatter. */
#include "p2p.h"

static const struct keel_algorithm binomial = {.name = "binomial tree"};
static const struct keel_algorithm direct = {.name = "direct"};

/* A rank's place in the binomial tree, in ranks after the root. Its subtree is the `count` places
 * from its own, and its children are at each power of two below that. */
struct branch {
    int place;
    int count;
    int parent; /* a rank */
};

static struct branch branch_of(const struct keel_call *call)
{
    const struct keel_team *team = call->team;
    int place = rank_before(team, team->rank, call->root);
    int reach = place & -place;

    if (place == 0)
        return (struct branch){0, team->size, -1};
    return (struct branch){place, lesser(reach, team->size - place),
                           rank_before(team, team->rank, reach)};
}

static int farthest_child(struct branch branch)
{
    return branch.count > 1 ? keel_tree_split(branch.count) : 0;
}

static int child_rank(const struct keel_call *call, int distance)
{
    return rank_after(call->team, call->team->rank, distance);
}

/* Of `size` bytes for this rank's subtree, divided evenly, those for a child's. */
static struct keel_data child_part(struct branch branch, struct keel_data all, int distance)
{
    size_t block = all.size / (size_t)branch.count;

    return keel_part(all.base, (size_t)distance * block,
                     (size_t)(distance + lesser(distance, branch.count - distance)) * block);
}

static void add_binomial_bcast(struct keel_call *call)
{
    struct branch branch = branch_of(call);

    if (branch.place > 0) {
        keel_add_receive(call, branch.parent, call->receive.first);
        keel_add_wait(call);
    }
    for (int distance = farthest_child(branch); distance > 0; distance /= 2)
        keel_add_send(call, child_rank(call, distance), call->send.first);
}

static struct keel_data even_parts(const struct keel_call *call, struct keel_data all, int first,
                                   int count)
{
    return keel_part(all.base, even_bound(all.size, first, call->team->size),
                     even_bound(all.size, first + count, call->team->size));
}

static void add_scattered_bcast(struct keel_call *call)
{
    struct branch branch = branch_of(call);
    struct keel_data data = call->receive.first;
    struct keel_data all = data.type ? keel_scratch(call, data.size) : data;

    if (branch.place == 0)
        keel_add_copy(call, all, data);
    else
        keel_add_receive(call, branch.parent, even_parts(call, all, branch.place, branch.count));
    keel_add_wait(call);

    for (int distance = farthest_child(branch); distance > 0; distance /= 2)
        keel_add_send(call, child_rank(call, distance),
                      even_parts(call, all, branch.place + distance,
                                 lesser(distance, branch.count - distance)));
    keel_add_wait(call);

    add_circulant_allgather(call, &(struct parts){all.base, all.size, NULL, call->root, true});
    if (branch.place > 0)
        keel_add_copy(call, data, all);
}

const struct keel_algorithm *plan_bcast(struct keel_call *call)
{
    static const struct keel_algorithm scattered = {.name = "scatter, then allgather"};

    if (call->send.first.size <= SHORT_BCAST || call->team->size <= FEW_RANKS) {
        add_binomial_bcast(call);
        return &binomial;
    }

    add_scattered_bcast(call);
    return &scattered;
}

static void add_direct(struct keel_call *call, const struct keel_blocks *blocks,
                       void (*add)(struct keel_call *, int, struct keel_data))
{
    const struct keel_team *team = call->team;
    int count = team->remote_size ? team->remote_size : team->size;

    for (int rank = 0; rank < count; rank++) {
        if (team->remote_size || rank != team->rank)
            add(call, rank, keel_block(blocks, rank));
        if (rank % WINDOW == WINDOW - 1)
            keel_add_wait(call);
    }
}

void add_direct_gather(struct keel_call *call, const struct keel_blocks *blocks)
{
    add_direct(call, blocks, keel_add_receive);
}

void add_direct_scatter(struct keel_call *call, const struct keel_blocks *blocks)
{
    add_direct(call, blocks, keel_add_send);
}

static bool suits_tree(const struct keel_call *call, size_t block)
{
    return !call->irregular && block <= SHORT_BLOCK && call->team->size > FEW_RANKS;
}

/* Where the root's blocks wrap around, in bytes from its own. */
static size_t wrap_of(const struct keel_call *call, size_t block)
{
    return (size_t)(call->team->size - call->root) * block;
}

static void add_binomial_gather(struct keel_call *call)
{
    struct branch branch = branch_of(call);
    size_t block = branch.place == 0 ? call->receive.first.size : call->send.first.size;
    struct keel_data all = keel_scratch(call, (size_t)branch.count * block);
    size_t wrap = wrap_of(call, block);

    keel_add_copy(call, keel_part(all.base, 0, block), call->send.first);
    for (int distance = farthest_child(branch); distance > 0; distance /= 2)
        keel_add_receive(call, child_rank(call, distance), child_part(branch, all, distance));
    keel_add_wait(call);

    if (branch.place > 0) {
        keel_add_send(call, branch.parent, all);
        return;
    }

    keel_add_copy(call, keel_run(&call->receive, call->root, branch.count - call->root),
                  keel_part(all.base, 0, wrap));
    keel_add_copy(call, keel_run(&call->receive, 0, call->root),
                  keel_part(all.base, wrap, all.size));
}

const struct keel_algorithm *plan_gather(struct keel_call *call)
{
    if (suits_tree(call, call->send.first.size)) {
        add_binomial_gather(call);
        return &binomial;
    }

    if (call->team->rank == call->root) {
        add_direct_gather(call, &call->receive);
        keel_add_copy(call, keel_block(&call->receive, call->root), call->send.first);
    } else {
        keel_add_send(call, call->root, call->send.first);
    }
    return &direct;
}

static void add_binomial_scatter(struct keel_call *call)
{
    struct branch branch = branch_of(call);
    size_t block = branch.place == 0 ? call->send.first.size : call->receive.first.size;
    struct keel_data all = keel_scratch(call, (size_t)branch.count * block);
    size_t wrap = wrap_of(call, block);

    if (branch.place == 0) {
        keel_add_copy(call, keel_part(all.base, 0, wrap),
                      keel_run(&call->send, call->root, branch.count - call->root));
        keel_add_copy(call, keel_part(all.base, wrap, all.size),
                      keel_run(&call->send, 0, call->root));
    } else {
        keel_add_receive(call, branch.parent, all);
        keel_add_wait(call);
    }

    for (int distance = farthest_child(branch); distance > 0; distance /= 2)
        keel_add_send(call, child_rank(call, distance), child_part(branch, all, distance));
    keel_add_copy(call, call->receive.first,
                  branch.place == 0 ? keel_block(&call->send, call->root)
                                    : keel_part(all.base, 0, block));
}

const struct keel_algorithm *plan_scatter(struct keel_call *call)
{
    if (suits_tree(call, call->receive.first.size)) {
        add_binomial_scatter(call);
        return &binomial;
    }

    if (call->team->rank == call->root) {
        add_direct_scatter(call, &call->send);
        keel_add_copy(call, call->receive.first, keel_block(&call->send, call->root));
    } else {
        keel_add_receive(call, call->root, call->receive.first);
    }
    return &direct;
}

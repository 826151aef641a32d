/* The hier plugin: collectives within each node, and between the nodes' leaders. Other plugins run
 * those parts. Blocks travel between leaders packed, in the order of nodes and then of ranks. */
#include "../common/levels.h"

/* Longer blocks gain nothing from sharing a message, and would cost their leader a copy. */
#define SHORT_BLOCK 2048

static void add_barrier(struct keel_call *call)
{
    add_barrier_on(call, KEEL_TEAM_NODE);
    if (leads_node(call->team))
        add_barrier_on(call, KEEL_TEAM_LEADERS);
    add_barrier_on(call, KEEL_TEAM_NODE);
}

static void add_bcast(struct keel_call *call)
{
    const struct keel_team *team = call->team;
    struct keel_data data = call->receive.first;
    int root = call->root;

    /* The root's node goes first if its leader needs that to get the data. */
    int origin = shares_node_with(team, root) ? team->map.place_of[root] : 0;

    if (origin > 0)
        add_bcast_on(call, KEEL_TEAM_NODE, origin, data);
    if (leads_node(team))
        add_bcast_on(call, KEEL_TEAM_LEADERS, team->map.node_of[root], data);
    if (origin == 0)
        add_bcast_on(call, KEEL_TEAM_NODE, 0, data);
}

static struct keel_data packed_block(const struct keel_team *team, char *all, size_t block,
                                     int rank)
{
    size_t place = team->map.before[team->map.node_of[rank]] + (size_t)team->map.place_of[rank];

    return keel_part(all, place * block, (place + 1) * block);
}

static void pack_by_node(struct keel_call *call, char *all, size_t block)
{
    for (int rank = 0; rank < call->team->size; rank++)
        keel_deliver(call, packed_block(call->team, all, block, rank),
                     keel_block(&call->send, rank));
}

static void unpack_by_node(struct keel_call *call, char *all, size_t block)
{
    for (int rank = 0; rank < call->team->size; rank++)
        keel_deliver(call, keel_block(&call->receive, rank),
                     packed_block(call->team, all, block, rank));
}

/* Room for the blocks of all ranks, or only of this node's, or of none. */
struct staging {
    size_t block;
    struct keel_data all;
    struct keel_blocks by_node;
    struct keel_data ours;
};

static struct staging staging_for(struct keel_call *call, size_t block, bool needs_all)
{
    const struct keel_team *team = call->team;
    const size_t *before = team->map.before + team->map.node_of[team->rank];
    struct staging staging = {.block = block};

    staging.all = keel_scratch(call, needs_all ? (size_t)team->size * block : 0);
    if (leads_node(team))
        staging.by_node =
            keel_bounded_blocks(call, staging.all.base, team->map.before, block, team->node_count);

    if (needs_all)
        staging.ours = keel_part(staging.all.base, before[0] * block, before[1] * block);
    else if (leads_node(team))
        staging.ours = keel_scratch(call, (before[1] - before[0]) * block);
    return staging;
}

static struct staging staging_for_root(struct keel_call *call, size_t block)
{
    const struct keel_team *team = call->team;

    return staging_for(call, block,
                       team->rank == call->root || team->rank == leader_of(team, call->root));
}

static void gather_to_leaders(struct keel_call *call, const struct staging *staging,
                              enum keel_collective kind, int root_node)
{
    add_on_subteam(call, KEEL_TEAM_NODE, KEEL_GATHER, 0, call->send,
                   keel_packed_blocks(staging->ours.base, staging->block));
    if (leads_node(call->team))
        add_on_subteam(call, KEEL_TEAM_LEADERS, kind, root_node, keel_one_block(staging->ours),
                       staging->by_node);
}

static void add_allgather(struct keel_call *call)
{
    struct staging staging = staging_for(call, call->receive.first.size, true);

    gather_to_leaders(call, &staging, KEEL_ALLGATHER, 0);
    add_bcast_on(call, KEEL_TEAM_NODE, 0, staging.all);
    keel_add_work(call, unpack_by_node, staging.all.base, staging.block);
}

static void add_gather(struct keel_call *call)
{
    const struct keel_team *team = call->team;
    struct staging staging = staging_for_root(call, call->send.first.size);

    gather_to_leaders(call, &staging, KEEL_GATHER, team->map.node_of[call->root]);
    add_handover(call, leader_of(team, call->root), staging.all, call->root, staging.all);
    if (team->rank == call->root)
        keel_add_work(call, unpack_by_node, staging.all.base, staging.block);
}

static void add_scatter(struct keel_call *call)
{
    const struct keel_team *team = call->team;
    struct staging staging = staging_for_root(call, call->receive.first.size);
    struct keel_data own = call->receive.first;

    if (team->rank == call->root) {
        keel_add_work(call, pack_by_node, staging.all.base, staging.block);

        /* Its block may be in place, in a buffer that is only to be read. */
        keel_add_copy(call, own, keel_block(&call->send, call->root));
        own = keel_scratch(call, staging.block);
    }
    add_handover(call, call->root, staging.all, leader_of(team, call->root), staging.all);

    if (leads_node(team))
        add_on_subteam(call, KEEL_TEAM_LEADERS, KEEL_SCATTER, team->map.node_of[call->root],
                       staging.by_node, keel_one_block(staging.ours));
    add_on_subteam(call, KEEL_TEAM_NODE, KEEL_SCATTER, 0,
                   keel_packed_blocks(staging.ours.base, staging.block), keel_one_block(own));
}

static const struct keel_algorithm *plan(struct keel_call *call)
{
    static const struct keel_algorithm algorithm = {.name = "nodes and leaders"};

    if (keel_tree_has_levels(call))
        return plan_reduction_by_levels(call);
    if (!keel_team_has_levels(call->team) || call->irregular)
        return NULL;

    if (call->kind == KEEL_BARRIER)
        add_barrier(call);
    else if (call->kind == KEEL_BCAST)
        add_bcast(call);
    else if (call->kind == KEEL_ALLGATHER && call->receive.first.size <= SHORT_BLOCK)
        add_allgather(call);
    else if (call->kind == KEEL_GATHER && call->send.first.size <= SHORT_BLOCK)
        add_gather(call);
    else if (call->kind == KEEL_SCATTER && call->receive.first.size <= SHORT_BLOCK)
        add_scatter(call);
    else
        return NULL;
    return &algorithm;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_collective_operations operations = {sizeof operations, plan};
    static const struct keel_plugin plugin = {sizeof plugin, "collective", "hier", &operations};

    (void)host;
    return &plugin;
}

#include "levels.h"

static void add_inner(struct keel_call *call, enum keel_subteam which, struct keel_call inner)
{
    inner.team = call->host->subteam(call, which);
    keel_add_call(call, &inner);
}

void add_on_subteam(struct keel_call *call, enum keel_subteam which, enum keel_collective kind,
                    int root, struct keel_blocks send, struct keel_blocks receive)
{
    struct keel_call inner = {.kind = kind, .root = root, .send = send, .receive = receive};

    inner.irregular = send.list || receive.list;
    add_inner(call, which, inner);
}

void add_barrier_on(struct keel_call *call, enum keel_subteam which)
{
    add_inner(call, which, (struct keel_call){.kind = KEEL_BARRIER});
}

void add_bcast_on(struct keel_call *call, enum keel_subteam which, int root, struct keel_data data)
{
    add_on_subteam(call, which, KEEL_BCAST, root, keel_one_block(data), keel_one_block(data));
}

struct keel_data add_reduce_to_leader(struct keel_call *call, enum keel_subteam which, bool leads)
{
    struct keel_data sum = keel_scratch(call, leads ? call->send.first.size : 0);

    add_on_subteam(call, which, KEEL_REDUCE, 0, call->send, keel_one_block(sum));
    return sum;
}

void add_handover(struct keel_call *call, int from, struct keel_data outgoing, int to,
                  struct keel_data incoming)
{
    int rank = call->team->rank;

    if (rank == from && rank == to)
        keel_add_copy(call, incoming, outgoing);
    else if (rank == from)
        keel_add_send(call, to, outgoing);
    else if (rank == to)
        keel_add_receive(call, from, incoming);
    keel_add_wait(call);
}

int leader_of(const struct keel_team *team, int rank)
{
    int leader = 0;

    while (team->map.node_of[leader] != team->map.node_of[rank])
        leader++;
    return leader;
}

static void add_reduce(struct keel_call *call, struct keel_data sum)
{
    const struct keel_team *team = call->team;

    if (leads_node(team))
        add_on_subteam(call, KEEL_TEAM_LEADERS, KEEL_REDUCE, team->map.node_of[call->root],
                       keel_one_block(sum), keel_one_block(sum));
    if (shares_node_with(team, call->root))
        add_handover(call, leader_of(team, call->root), sum, call->root, call->receive.first);
}

static void add_allreduce(struct keel_call *call, struct keel_data sum)
{
    if (leads_node(call->team))
        add_on_subteam(call, KEEL_TEAM_LEADERS, KEEL_ALLREDUCE, 0, keel_one_block(sum),
                       call->receive);
    add_bcast_on(call, KEEL_TEAM_NODE, 0, call->receive.first);
}

/* A node's ranks need not be consecutive, so each leader gets all of the result. */
static void add_reduce_scatter(struct keel_call *call, struct keel_data sum)
{
    const struct keel_team *team = call->team;

    keel_add_receive(call, leader_of(team, team->rank), call->receive.first);
    if (!leads_node(team))
        return;

    add_on_subteam(call, KEEL_TEAM_LEADERS, KEEL_ALLREDUCE, 0, keel_one_block(sum),
                   keel_one_block(sum));
    for (int rank = 0; rank < team->size; rank++)
        if (shares_node_with(team, rank))
            keel_add_send(call, rank,
                          keel_part(sum.base, keel_bound(call, rank), keel_bound(call, rank + 1)));
}

const struct keel_algorithm *plan_reduction_by_levels(struct keel_call *call)
{
    static const struct keel_algorithm algorithm = {.name = "nodes, then leaders"};
    struct keel_data sum = add_reduce_to_leader(call, KEEL_TEAM_NODE, leads_node(call->team));

    if (call->kind == KEEL_REDUCE)
        add_reduce(call, sum);
    else if (call->kind == KEEL_ALLREDUCE)
        add_allreduce(call, sum);
    else
        add_reduce_scatter(call, sum);
    return &algorithm;
}

/* Collectives between the two groups of an intercommunicator. Mostly each group works within
 * itself, and its rank 0 speaks for it. */
#include "p2p.h"

static bool leads(const struct keel_call *call)
{
    return call->team->rank == 0;
}

static void swap_with_other_leader(struct keel_call *call, struct keel_data outgoing,
                                   struct keel_data incoming)
{
    if (leads(call))
        keel_add_exchange(call, 0, outgoing, 0, incoming);
}

static void add_barrier(struct keel_call *call)
{
    add_barrier_on(call, KEEL_TEAM_LOCAL);
    swap_with_other_leader(call, keel_bytes(NULL, 0), keel_bytes(NULL, 0));
    add_barrier_on(call, KEEL_TEAM_LOCAL);
}

static bool goes_through_leader(const struct keel_call *call, const struct keel_blocks *blocks)
{
    return !call->irregular && blocks->first.size <= SHORT_BLOCK;
}

static void add_as_root(struct keel_call *call)
{
    int ranks = call->team->remote_size;

    if (call->kind == KEEL_BCAST)
        keel_add_send(call, 0, call->send.first);
    else if (call->kind == KEEL_REDUCE)
        keel_add_receive(call, 0, call->receive.first);
    else if (call->kind == KEEL_GATHER && goes_through_leader(call, &call->receive))
        keel_add_receive(call, 0, keel_run(&call->receive, 0, ranks));
    else if (call->kind == KEEL_GATHER)
        add_direct_gather(call, &call->receive);
    else if (goes_through_leader(call, &call->send))
        keel_add_send(call, 0, keel_run(&call->send, 0, ranks));
    else
        add_direct_scatter(call, &call->send);
}

static void leader_receives(struct keel_call *call, struct keel_data data)
{
    if (leads(call))
        keel_add_receive(call, call->root, data);
    keel_add_wait(call);
}

static void leader_sends(struct keel_call *call, struct keel_data data)
{
    if (leads(call))
        keel_add_send(call, call->root, data);
}

static struct keel_data room_for_group(struct keel_call *call, size_t block)
{
    return keel_scratch(call, leads(call) ? (size_t)call->team->size * block : 0);
}

static struct keel_data gather_to_leader(struct keel_call *call)
{
    size_t block = call->send.first.size;
    struct keel_data all = room_for_group(call, block);

    add_on_subteam(call, KEEL_TEAM_LOCAL, KEEL_GATHER, 0, call->send,
                   keel_packed_blocks(all.base, block));
    return all;
}

static void scatter_from_leader(struct keel_call *call, char *all)
{
    add_on_subteam(call, KEEL_TEAM_LOCAL, KEEL_SCATTER, 0,
                   call->irregular
                       ? keel_bounded_blocks(call, all, call->bounds, 1, call->team->size)
                       : keel_packed_blocks(all, call->receive.first.size),
                   call->receive);
}

static void add_facing_root(struct keel_call *call)
{
    if (call->kind == KEEL_BCAST) {
        leader_receives(call, call->receive.first);
        add_bcast_on(call, KEEL_TEAM_LOCAL, 0, call->receive.first);
    } else if (call->kind == KEEL_REDUCE) {
        leader_sends(call, add_reduce_to_leader(call, KEEL_TEAM_LOCAL, leads(call)));
    } else if (call->kind == KEEL_GATHER && goes_through_leader(call, &call->send)) {
        leader_sends(call, gather_to_leader(call));
    } else if (call->kind == KEEL_GATHER) {
        keel_add_send(call, call->root, call->send.first);
    } else if (goes_through_leader(call, &call->receive)) {
        struct keel_data all = room_for_group(call, call->receive.first.size);

        leader_receives(call, all);
        scatter_from_leader(call, all.base);
    } else {
        keel_add_receive(call, call->root, call->receive.first);
    }
}

static void add_allgather(struct keel_call *call)
{
    struct keel_data all = keel_run(&call->receive, 0, call->team->remote_size);

    swap_with_other_leader(call, gather_to_leader(call), all);
    add_bcast_on(call, KEEL_TEAM_LOCAL, 0, all);
}

/* Only the other group knows the sizes of this one's blocks, so its leader collects them. */
static void add_irregular_allgather(struct keel_call *call)
{
    int ranks = call->team->remote_size;
    struct keel_data all = keel_scratch(call, keel_total_size(&call->receive, ranks));
    struct keel_blocks packed = keel_packed_like(call, all.base, &call->receive, ranks);

    keel_add_send(call, 0, call->send.first);
    for (int rank = 0; leads(call) && rank < ranks; rank++)
        keel_add_receive(call, rank, keel_block(&packed, rank));
    keel_add_wait(call);

    add_bcast_on(call, KEEL_TEAM_LOCAL, 0, all);
    keel_add_work(call, unpack_blocks, all.base, (size_t)ranks);
}

static void add_allreduce(struct keel_call *call)
{
    struct keel_data ours = add_reduce_to_leader(call, KEEL_TEAM_LOCAL, leads(call));

    swap_with_other_leader(call, ours, call->receive.first);
    add_bcast_on(call, KEEL_TEAM_LOCAL, 0, call->receive.first);
}

static void add_reduce_scatter(struct keel_call *call)
{
    struct keel_data ours = add_reduce_to_leader(call, KEEL_TEAM_LOCAL, leads(call));
    struct keel_data theirs = keel_scratch(call, ours.size);

    swap_with_other_leader(call, ours, theirs);
    scatter_from_leader(call, theirs.base);
}

const struct keel_algorithm *plan_between_groups(struct keel_call *call)
{
    static const struct keel_algorithm between_groups = {.name = "between groups"};

    if (call->kind == KEEL_ALLTOALL)
        return plan_pairwise(call);

    if (call->kind == KEEL_BARRIER)
        add_barrier(call);
    else if (call->kind == KEEL_ALLGATHER)
        (call->irregular ? add_irregular_allgather : add_allgather)(call);
    else if (call->kind == KEEL_ALLREDUCE)
        add_allreduce(call);
    else if (call->kind == KEEL_REDUCE_SCATTER)
        add_reduce_scatter(call);
    else if (call->root == KEEL_ROOT_HERE)
        add_as_root(call);
    else if (call->root != KEEL_ROOT_BESIDE)
        add_facing_root(call);
    return &between_groups;
}

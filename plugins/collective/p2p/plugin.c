#include "p2p.h"

static planner *const planners[] = {
    [KEEL_BARRIER] = plan_barrier,
    [KEEL_BCAST] = plan_bcast,
    [KEEL_GATHER] = plan_gather,
    [KEEL_SCATTER] = plan_scatter,
    [KEEL_ALLGATHER] = plan_allgather,
    [KEEL_ALLTOALL] = plan_alltoall,
    [KEEL_NEIGHBOURS] = plan_neighbours,
    [KEEL_REDUCE] = plan_reduce,
    [KEEL_ALLREDUCE] = plan_allreduce,
    [KEEL_REDUCE_SCATTER] = plan_reduce_scatter,
    [KEEL_SCAN] = plan_scan,
    [KEEL_EXSCAN] = plan_scan,
};

static const struct keel_algorithm *plan(struct keel_call *call)
{
    if (call->team->remote_size)
        return plan_between_groups(call);
    if (keel_tree_has_levels(call))
        return plan_reduction_by_levels(call);
    return planners[call->kind](call);
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_collective_operations operations = {sizeof operations, plan};
    static const struct keel_plugin plugin = {sizeof plugin, "collective", "p2p", &operations};

    (void)host;
    return &plugin;
}

/* A collective plugin with one algorithm. Its schedule serves MPI_Bcast, MPI_Ibcast and
 * MPI_Bcast_init, with any datatype. */
#include <keel/schedule.h>

static const struct keel_algorithm *plan(struct keel_call *call)
{
    static const struct keel_algorithm chain = {.name = "from each rank to the next"};
    const struct keel_team *team = call->team;

    /* All ranks decide alike, and the plugin of the next priority takes what is declined. */
    if (call->kind != KEEL_BCAST || team->remote_size > 0)
        return NULL;

    int previous = (team->rank + team->size - 1) % team->size;
    int next = (team->rank + 1) % team->size;

    if (team->rank != call->root) {
        keel_add_receive(call, previous, call->receive.first);
        keel_add_wait(call);
    }
    if (next != call->root)
        keel_add_send(call, next, call->receive.first);
    return &chain;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_collective_operations operations = {sizeof operations, plan};
    static const struct keel_plugin plugin = {sizeof plugin, "collective", "chain", &operations};

    (void)host;
    return &plugin;
}

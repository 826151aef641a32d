#include "faulty.h"

#include <keel/schedule.h>

static const struct keel_collective_operations *sound;
static const struct keel_algorithm own = {.name = "its own"};

/* Right in arithmetic, but from left to right. */
static const struct keel_algorithm *fold(struct keel_call *call)
{
    size_t size = call->send.first.size;
    int ranks = call->team->size;
    char *all = keel_scratch(call, size * (size_t)ranks).base;

    for (int rank = 0; rank < ranks; rank++) {
        struct keel_data part = keel_part(all, size * (size_t)rank, size * (size_t)(rank + 1));

        if (rank == call->team->rank)
            keel_add_copy(call, part, call->send.first);
        else
            keel_add_exchange(call, rank, call->send.first, rank, part);
    }
    for (int rank = 1; rank < ranks; rank++)
        keel_add_combine(call, all, all, all + size * (size_t)rank, size);

    keel_add_copy(call, call->receive.first, keel_bytes(all, size));
    return &own;
}

static const struct keel_algorithm *plan(struct keel_call *call)
{
    if (call->kind == KEEL_GATHER)
        misbehave();
    if (call->kind == KEEL_ALLREDUCE && is("reassociates"))
        return fold(call);
    if ((call->kind == KEEL_BARRIER && is("no-barrier")) ||
        (call->kind == KEEL_SCAN && is("no-scan")))
        return &own;
    return sound->plan(call);
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_collective_operations table = {sizeof table, plan};
    static const struct keel_plugin plugin = {sizeof plugin, "collective", "faulty", &table};

    sound = sound_operations(host);
    return &plugin;
}

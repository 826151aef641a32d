#include "faulty.h"

#include <keel/kvs.h>

static const struct keel_kvs *sound;

static bool put(int rank, const char *key, const void *value, size_t size)
{
    misbehave();
    if (is("keeps-the-first") && sound->store->get(rank, key, &(size_t){0}))
        return true;
    return sound->store->put(rank, key, value, is("clips") && size > 1024 ? 1024 : size);
}

static bool fetch(int rank, const char *key, struct keel_error *error)
{
    return sound->exchange->fetch(is("asks-rank-0") ? 0 : rank, key, error);
}

static enum keel_result join(struct keel_membership *membership, keel_answer *answer,
                             struct keel_error *error)
{
    enum keel_result result = sound->exchange->join(membership, answer, error);

    return result == KEEL_RETRY && is("insists") ? KEEL_FAILED : result;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static struct keel_store store;
    static struct keel_exchange exchange;
    static struct keel_kvs table = {.size = sizeof table};
    static const struct keel_plugin plugin = {sizeof plugin, "kvs", "faulty", &table};

    sound = sound_operations(host);
    if (sound->store) {
        store = *sound->store;
        store.put = put;
        store.is_shared |= is("boasts");
        table.store = &store;
    } else {
        exchange = *sound->exchange;
        exchange.join = join;
        exchange.fetch = fetch;
        table.exchange = &exchange;
    }

    if (is("older")) {
        table.size = offsetof(struct keel_kvs, tool_server);
        table.tool_server = (const void *)&plugin;
    }
    return &plugin;
}

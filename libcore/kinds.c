#include "kinds.h"

#include <keel/collective.h>
#include <keel/kvs.h>
#include <keel/launcher.h>
#include <keel/transport.h>

#include <string.h>

static bool is_transport(const void *operations)
{
    const struct keel_transport_operations *table = operations;

    return KEEL_HAS(table, progress) && table->open && table->close && table->connect &&
           table->send;
}

static bool is_collective(const void *operations)
{
    const struct keel_collective_operations *table = operations;

    return KEEL_HAS(table, plan);
}

static bool is_launcher(const void *operations)
{
    const struct keel_launcher *table = operations;

    return KEEL_HAS(table, start) && table->reaches;
}

static bool is_store(const struct keel_store *store)
{
    return KEEL_HAS(store, get) && store->open && store->put;
}

static bool is_exchange(const struct keel_exchange *exchange)
{
    return exchange->size >= offsetof(struct keel_exchange, abort) + sizeof exchange->abort &&
           exchange->join && exchange->publish && exchange->fence && exchange->fetch &&
           exchange->descriptor && exchange->progress && exchange->abort;
}

static bool is_tool_server(const struct keel_tool_server *server)
{
    return KEEL_HAS(server, close) && server->open && server->progress && server->announce_hold;
}

static bool is_kvs(const void *operations)
{
    const struct keel_kvs *table = operations;

    return table->size >= offsetof(struct keel_kvs, exchange) + sizeof(void *) &&
           (!table->store || is_store(table->store)) &&
           (!table->exchange || is_exchange(table->exchange)) &&
           (!KEEL_HAS(table, tool_server) || is_tool_server(table->tool_server));
}

const struct kind kinds[] = {
    {"transport", "The transports to use, or ^ and those to leave out; all if empty",
     "shm tcp ofi ucx psm verbs", is_transport},
    {"collective", "The collective plugins to use, or ^ and those to leave out; all if empty",
     "p2p shm hier", is_collective},
    {"launcher", "The launchers to use, or ^ and those to leave out; all if empty",
     "local ssh slurm sge", is_launcher},
    {"kvs", "The key-value stores to use, or ^ and those to leave out; all if empty",
     "hash gds pmix pmi", is_kvs},
    {0},
};

const struct kind *find_kind(const char *name)
{
    for (const struct kind *kind = kinds; kind->name; kind++)
        if (!strcmp(kind->name, name))
            return kind;
    return NULL;
}

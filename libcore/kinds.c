#include "kinds.h"

#include <keel/transport.h>

#include <string.h>

static bool is_transport(const void *operations)
{
    const struct keel_transport_operations *table = operations;

    return KEEL_HAS(table, progress) && table->open && table->close && table->connect &&
           table->send;
}

const struct kind kinds[] = {
    {"transport", "The transports to use, or ^ and those to leave out; all if empty",
     "shm tcp ofi ucx psm verbs", is_transport},
    {"collective", "The collective plugins to use, or ^ and those to leave out; all if empty",
     "p2p shm hier", NULL},
    {"launcher", "The launchers to use, or ^ and those to leave out; all if empty",
     "local ssh slurm sge", NULL},
    {"kvs", "The key-value stores to use, or ^ and those to leave out; all if empty",
     "hash gds pmix pmi", NULL},
    {0},
};

const struct kind *find_kind(const char *name)
{
    for (const struct kind *kind = kinds; kind->name; kind++)
        if (!strcmp(kind->name, name))
            return kind;
    return NULL;
}

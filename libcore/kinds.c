#include "kinds.h"

#include <string.h>

const struct kind kinds[] = {
    {"transport", "The transports to use, or ^ and those to leave out; all if empty",
     "shm tcp ofi ucx psm verbs", sizeof(size_t)},
    {"collective", "The collective plugins to use, or ^ and those to leave out; all if empty",
     "p2p shm hier", sizeof(size_t)},
    {"launcher", "The launchers to use, or ^ and those to leave out; all if empty",
     "local ssh slurm sge", sizeof(size_t)},
    {"kvs", "The key-value stores to use, or ^ and those to leave out; all if empty",
     "hash gds pmix pmi", sizeof(size_t)},
    {0},
};

const struct kind *find_kind(const char *name)
{
    for (const struct kind *kind = kinds; kind->name; kind++)
        if (!strcmp(kind->name, name))
            return kind;
    return NULL;
}

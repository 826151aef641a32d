/* Linked into a test, this stands between libmpi and libruntime, and makes one small machine look
 * like another. PRETEND_NODES has a digit for each rank: its node. PRETEND_CROWDED is 0 or 1. */
#include <keel/runtime/job.h>

#include <dlfcn.h>
#include <stdlib.h>

static void *real(const char *name)
{
    return dlsym(RTLD_NEXT, name);
}

int keel_job_node_of(int rank)
{
    const char *nodes = getenv("PRETEND_NODES");
    int (*node_of)(int) = real("keel_job_node_of");

    return nodes ? nodes[rank] - '0' : node_of(rank);
}

/* By now the transports are open, so they still know that all ranks share memory. */
bool keel_job_fence(struct keel_error *error)
{
    bool (*fence)(struct keel_error *) = real("keel_job_fence");
    struct keel_job *(*join)(struct keel_error *) = real("keel_job_join");
    const char *crowded = getenv("PRETEND_CROWDED");

    if (!fence(error))
        return false;

    struct keel_job *job = join(error);

    if (crowded)
        job->crowding = *crowded == '1' ? KEEL_SHORT_OF_CORES : KEEL_UNCROWDED;
    for (int rank = 0; rank < job->size; rank++)
        if (keel_job_node_of(rank) >= job->node_count)
            job->node_count = keel_job_node_of(rank) + 1;
    return true;
}

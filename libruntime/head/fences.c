#include "head/fences.h"

#include "head/debugger.h"
#include "launch/protocol.h"

#include <stdlib.h>
#include <sys/queue.h>

struct fence {
    int generation;
    int arrived;
    LIST_ENTRY(fence) link;
};

static LIST_HEAD(, fence) fences;
static struct tree *job_tree;

static struct fence *find_fence(int generation)
{
    struct fence *fence;

    LIST_FOREACH (fence, &fences, link)
        if (fence->generation == generation)
            return fence;

    fence = need(calloc(1, sizeof *fence));
    fence->generation = generation;
    LIST_INSERT_HEAD(&fences, fence, link);
    return fence;
}

static void release_first_fence(void)
{
    broadcast_number(job_tree, STREAM_RELEASE, 0);
}

static void release_fence(int generation)
{
    static bool has_started;

    if (generation == 0 && !has_started)
        offer_ranks(release_first_fence);
    else
        broadcast_number(job_tree, STREAM_RELEASE, generation);
    has_started = true;
}

bool count_fence(struct tree *tree, int node_count, struct message *message)
{
    int generation = take_number(message, 0, INT32_MAX);

    if (message->malformed)
        return false;

    struct fence *fence = find_fence(generation);
    if (++fence->arrived == node_count) {
        job_tree = tree;
        release_fence(generation);
        LIST_REMOVE(fence, link);
        free(fence);
    } else if (fence->arrived == 1) {
        broadcast_number(tree, STREAM_AWAITED, generation);
    }
    return true;
}

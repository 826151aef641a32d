/* The p2p plugin: every collective, for any team, as a schedule of messages. */
#ifndef KEEL_COLLECTIVE_P2P_H
#define KEEL_COLLECTIVE_P2P_H

#include "../common/levels.h"

/* Below these sizes the number of messages costs more than the bytes in them. */
#define SHORT_BLOCK 2048   /* gather and scatter */
#define SHORT_EXCHANGE 256 /* all-to-all */
#define SHORT_VECTOR 8192  /* reductions */
#define SHORT_BCAST 65536
#define SHORT_RING_BLOCK 32768 /* allgather */

/* Up to this many ranks, each simply talks to all the others. */
#define FEW_RANKS 4

/* How many ranks one talks to at once. */
#define WINDOW 32

typedef const struct keel_algorithm *planner(struct keel_call *call);

planner plan_barrier, plan_bcast, plan_gather, plan_scatter, plan_allgather, plan_alltoall,
    plan_neighbours, plan_reduce, plan_allreduce, plan_reduce_scatter, plan_scan,
    plan_between_groups;

/* The ranks from a root onwards, around the team, and the way back. */
static inline int rank_after(const struct keel_team *team, int rank, int distance)
{
    return (int)(((int64_t)rank + distance) % team->size);
}

static inline int rank_before(const struct keel_team *team, int rank, int distance)
{
    return rank_after(team, rank, team->size - distance);
}

static inline int lesser(int one, int other)
{
    return one < other ? one : other;
}

/* Where part `index` of `parts` begins, if `total` is divided as evenly as can be. */
static inline size_t even_bound(size_t total, int index, int parts)
{
    return total / (size_t)parts * (size_t)index +
           total % (size_t)parts * (size_t)index / (size_t)parts;
}

/* Memory without gaps, in one part for each rank, counted from `origin`. */
struct parts {
    char *base;
    size_t size;
    const size_t *bounds; /* NULL if it is divided evenly */
    int origin;
    bool origin_has_all;
};

/* Gives every rank all the parts, when each has its own, in a logarithmic number of steps. */
void add_circulant_allgather(struct keel_call *call, const struct parts *parts);

/* Receives a block from, or sends one to, each rank that messages go to, but this one. */
void add_direct_gather(struct keel_call *call, const struct keel_blocks *blocks);
void add_direct_scatter(struct keel_call *call, const struct keel_blocks *blocks);

/* Exchanges a block with each rank that messages go to. */
const struct keel_algorithm *plan_pairwise(struct keel_call *call);

/* Copies packed blocks to the call's receive buffer, which has `count` of them. */
void unpack_blocks(struct keel_call *call, char *packed, size_t count);

#endif

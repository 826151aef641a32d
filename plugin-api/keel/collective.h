/* Collective plugins choose and describe algorithms. Checks, datatypes, requests and the three
 * forms of a collective are the host's.
 *
 * The host offers each call to the plugins in order of priority. The one that takes it either
 * builds a schedule (keel/schedule.h), or gives a function that works on shared memory, step by
 * step. A reduction follows the combining tree (keel/tree.h).
 *
 * No function may block. The host never makes two calls at once, though they may come from
 * different threads; but while `combine` runs a user's operation, calls on other teams may go on.
 */
#ifndef KEEL_COLLECTIVE_H
#define KEEL_COLLECTIVE_H

#include <keel/bytes.h>
#include <keel/node.h>

struct keel_type; /* the host's: a datatype with gaps */
struct keel_step; /* see keel/schedule.h */

/* Some memory, seen as the `size` bytes that packing it would give. Ranks agree on sizes alone. */
struct keel_data {
    char *base;
    size_t size;
    struct keel_type *type; /* NULL if the bytes simply lie at `base` */
};

/* A buffer of blocks. If they are regular, a run of them is data too; if the stride is 0, they are
 * all the same one. */
struct keel_blocks {
    struct keel_data first;
    ptrdiff_t stride;
    const struct keel_data *list; /* if this is set, the blocks are irregular, and these */
};

/* A team's shared memory, and a plugin's own notes on it. Both begin zeroed. */
struct keel_share {
    const void *owner; /* tells one plugin from another */
    char *common;      /* aligned to two cache lines; set by the time of the first step */
    void *own;
    const int *local_ranks; /* the arena's number for each rank */
};

/* Where the ranks of a team are. Nodes are numbered in the order of their lowest ranks. */
struct keel_map {
    const int *node_of;   /* by rank */
    const int *place_of;  /* by rank: how many lower ranks are on its node */
    const size_t *before; /* by node, and one more: how many ranks are on lower nodes */
};

/* The processes that make a call together. All make the same calls in the same order. */
struct keel_team {
    int rank;
    int size;        /* at least 2, but in an intercommunicator or among neighbours */
    int remote_size; /* 0 but for an intercommunicator, whose messages go to the remote group */
    int node_count;
    struct keel_map map; /* set if there are several nodes, and no remote group */
    uint64_t calls;      /* how many have been planned before this one */

    /* Whether shared memory is at hand, or may be asked for. */
    bool can_share;
    bool is_world; /* MPI_COMM_WORLD, whose share costs no messages */
    struct keel_share *share;
};

enum keel_subteam {
    KEEL_TEAM_LOCAL,   /* of an intercommunicator: the local group */
    KEEL_TEAM_NODE,    /* of a team with a map: the ranks of this node, in order */
    KEEL_TEAM_LEADERS, /* likewise: the lowest rank of each node. Only they ask for it */
};

/* As in MPI, but the v and w forms are only `irregular`, and MPI_IN_PLACE is resolved: a rank's own
 * block, or a reduction's input and output, may then be the same memory. */
enum keel_collective {
    KEEL_BARRIER,
    KEEL_BCAST, /* both buffers are the same */
    KEEL_GATHER,
    KEEL_SCATTER,
    KEEL_ALLGATHER,
    KEEL_ALLTOALL,   /* never in place */
    KEEL_NEIGHBOURS, /* a block to each destination, and one from each source */

    /* Input and output are `first` of each buffer, and have no gaps. */
    KEEL_REDUCE,
    KEEL_ALLREDUCE,
    KEEL_REDUCE_SCATTER, /* never in place */
    KEEL_SCAN,
    KEEL_EXSCAN,
};

/* The root in the group of an intercommunicator that has it: this rank, or another. */
enum {
    KEEL_ROOT_HERE = -4,
    KEEL_ROOT_BESIDE = -3,
};

/* A negative rank is no neighbour. A Cartesian grid gives -1 and then +1 for each dimension. */
struct keel_neighbours {
    int source_count;
    int destination_count;
    const int *sources;
    const int *destinations;
    bool cartesian;
};

struct keel_reduction {
    /* to = left op right, for whole elements. `to` may be the same as either operand. */
    void (*combine)(void *to, const void *left, const void *right, size_t size,
                    const struct keel_reduction *reduction);
    size_t unit; /* the bytes of an element */
    bool commutes;
};

/* It is good until the call is over. A plugin writes only `state`. */
struct keel_call {
    const struct keel_collective_host *host;
    struct keel_team *team;
    enum keel_collective kind;
    int root;
    struct keel_blocks send;
    struct keel_blocks receive;
    const struct keel_reduction *reduction;
    const struct keel_neighbours *neighbours;

    /* Of an irregular reduce-scatter: where each rank's part of the input begins, and the end. */
    const size_t *bounds;
    bool irregular;

    bool last_resort;  /* there is no other plugin to offer it to */
    unsigned patience; /* how often a step may poll before it gives up */
    uint64_t state[8]; /* the plugin's; not zeroed */
};

enum keel_progress {
    KEEL_STUCK,    /* nothing has changed; what the call waits for comes with a keel_wake */
    KEEL_ADVANCED, /* step again soon */
    KEEL_OVER,
};

struct keel_algorithm {
    const char *name; /* for the log */

    /* NULL if the algorithm is a schedule. Otherwise it uses the team's share, and the host calls
     * it until it is over. A team's calls with steps run one at a time, in order. */
    enum keel_progress (*step)(struct keel_call *call);
};

struct keel_collective_host {
    size_t size;

    const struct keel_node *node;

    /* Move the packed bytes from `offset` to `offset + size` of data that has a type. */
    void (*pack)(const struct keel_data *from, size_t offset, void *to, size_t size);
    void (*unpack)(const struct keel_data *to, size_t offset, const void *from, size_t size);

    /* Copies as many bytes as both hold. */
    void (*copy)(const struct keel_data *to, const struct keel_data *from);

    /* Makes the call end in an error, since a rank gave the wrong number of bytes. */
    void (*mismatch)(struct keel_call *call, int rank, size_t given, size_t expected);

    /* The rest is for `plan`. If memory runs out, the host fails the call and runs none of it, so
     * a plugin may go on with a NULL as long as it does not follow it. */

    /* Memory that lasts as long as the call. */
    void *(*scratch)(struct keel_call *call, size_t size);

    /* Appends to the call's schedule. */
    void (*append)(struct keel_call *call, const struct keel_step *step);

    struct keel_team *(*subteam)(struct keel_call *call, enum keel_subteam which);

    /* Gives a team that can share, and has no share yet, one. The ranks agree on it before the
     * first step; if it cannot be had, the host offers their calls again, without `can_share`. */
    void (*share)(struct keel_call *call, const void *owner, size_t common_size, size_t own_size);

    /* Keep a share beyond the end of its team, and let go of it. Steps may call these. */
    void (*hold)(struct keel_share *share);
    void (*drop)(struct keel_share *share);
};

struct keel_collective_operations {
    size_t size;

    /* Takes a call, or declines it with NULL, having done nothing. Whether it does may depend only
     * on what is equal on all ranks: not on types, addresses or the sizes of irregular blocks. */
    const struct keel_algorithm *(*plan)(struct keel_call *call);
};

static inline struct keel_data keel_bytes(const void *base, size_t size)
{
    return (struct keel_data){(char *)base, size, NULL};
}

static inline struct keel_blocks keel_one_block(struct keel_data data)
{
    return (struct keel_blocks){.first = data};
}

/* `count` regular blocks, from the one at `index`. */
static inline struct keel_data keel_run(const struct keel_blocks *blocks, int index, int count)
{
    /* Integer arithmetic, since a type of absolute addresses goes with a base of NULL. */
    uintptr_t base = (uintptr_t)blocks->first.base + (uintptr_t)index * (uintptr_t)blocks->stride;

    return (struct keel_data){(char *)base, blocks->first.size * (size_t)count, blocks->first.type};
}

static inline struct keel_data keel_block(const struct keel_blocks *blocks, int index)
{
    return blocks->list ? blocks->list[index] : keel_run(blocks, index, 1);
}

static inline size_t keel_total_size(const struct keel_blocks *blocks, int count)
{
    size_t total = 0;

    if (!blocks->list)
        return blocks->first.size * (size_t)count;

    for (int index = 0; index < count; index++)
        total += blocks->list[index].size;
    return total;
}

/* Where a rank's part of the input of a reduce-scatter begins. The team's size gives the end. */
static inline size_t keel_bound(const struct keel_call *call, int rank)
{
    return call->irregular ? call->bounds[rank] : (size_t)rank * call->receive.first.size;
}

static inline void keel_pack(const struct keel_call *call, const struct keel_data *from,
                             size_t offset, void *to, size_t size)
{
    if (__builtin_expect(from->type != NULL, false))
        call->host->pack(from, offset, to, size);
    else if (size)
        keel_copy(to, from->base + offset, size);
}

static inline void keel_unpack(const struct keel_call *call, const struct keel_data *to,
                               size_t offset, const void *from, size_t size)
{
    if (__builtin_expect(to->type != NULL, false))
        call->host->unpack(to, offset, from, size);
    else if (size)
        keel_copy(to->base + offset, from, size);
}

static inline bool keel_same_data(const struct keel_data *one, const struct keel_data *other)
{
    return one->base == other->base && one->type == other->type;
}

/* Delivers a block from a rank to itself, unless it is in place. */
static inline void keel_deliver(struct keel_call *call, struct keel_data to, struct keel_data from)
{
    if (__builtin_expect(from.size > to.size, false))
        call->host->mismatch(call, call->team->rank, from.size, to.size);
    else if (keel_same_data(&to, &from))
        return;
    else if (to.type || from.type)
        call->host->copy(&to, &from);
    else
        keel_copy(to.base, from.base, from.size);
}

static inline void keel_combine(const struct keel_call *call, void *to, const void *left,
                                const void *right, size_t size)
{
    call->reduction->combine(to, left, right, size, call->reduction);
}

#endif

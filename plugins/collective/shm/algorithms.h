/* The algorithms of the shm plugin. Each begins with the first word of the call's `state` zeroed.
 */
#ifndef KEEL_COLLECTIVE_SHM_ALGORITHMS_H
#define KEEL_COLLECTIVE_SHM_ALGORITHMS_H

#include "roles.h"

/* How a brief algorithm's state begins, and so that of the stream that it may turn into. */
struct __attribute__((may_alias)) stage {
    bool has_posted; /* and copied its own block */
    bool is_streaming;
    int taken; /* sources */
};

static inline struct stage *stage_of(struct keel_call *call)
{
    return (struct stage *)call->state;
}

/* By kind, for streams of one piece: each writer posts, and each reader takes what it needs. */
extern const struct keel_algorithm brief_algorithms[];

/* A barrier, or an allreduce of one piece: the last rank to arrive combines for all. */
extern const struct keel_algorithm last_arrival;

/* Any move. */
extern const struct keel_algorithm streamed_move;
OUT_OF_LINE enum keel_progress step_as_stream(struct keel_call *call);

/* Any reduction: each reader combines all that it needs. */
extern const struct keel_algorithm streamed_reduction;

/* A reduction that is longer than a slot, where each rank combines one slice of each round. */
extern const struct keel_algorithm sliced_reduction;

/* The largest element that `combine_tree` takes. */
#define UNIT_LIMIT 4096

OUT_OF_LINE void combine_many(const struct keel_call *call, char *to, const struct source *sources,
                              int count, size_t size);

/* Combines the sources' operands along the combining tree. `to` may be one of them. */
static inline void combine_tree(const struct keel_call *call, char *to,
                                const struct source *sources, int count, size_t size)
{
    if (likely(count == 2))
        keel_combine(call, to, sources[0].operand, sources[1].operand, size);
    else if (count > 2)
        combine_many(call, to, sources, count, size);
    else if (count == 1 && to != sources[0].operand)
        keel_copy(to, sources[0].operand, size);
}

/* The part of the input of a reduction whose result this rank gets, if it gets any. */
static inline size_t wanted_begin(struct view view, enum keel_collective kind)
{
    return kind == KEEL_REDUCE_SCATTER ? keel_bound(view.call, view.rank) : 0;
}

/* Integer arithmetic, since an empty buffer may be NULL. */
static inline char *offset_by(const char *base, size_t offset)
{
    return (char *)((uintptr_t)base + offset);
}

#endif

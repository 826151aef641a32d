/* The one combining tree. Every reduction follows it, so that its result has the same bits whatever
 * the plugin, the count or the timing. An algorithm may slice the vector, but never reassociate.
 *
 * The tree of one operand is that operand. The tree of more is `left op right`, where `left` is the
 * tree of the first keel_tree_split of them, and `right` that of the rest:
 *
 *     ((0 op 1) op (2 op 3)) op ((4 op 5) op 6)
 *
 * The operands are the ranks, in order. But where keel_tree_has_levels holds, each node's ranks
 * form a tree, and the nodes' results form another. A scan gives each rank the tree of the ranks up
 * to it, without levels. */
#ifndef KEEL_TREE_H
#define KEEL_TREE_H

#include <keel/collective.h>

/* The largest power of two that is at most `number`, which is positive. */
static inline int keel_power_within(int number)
{
    return 1 << (31 - __builtin_clz((unsigned)number));
}

/* `count` is at least 2. */
static inline int keel_tree_split(int count)
{
    return keel_power_within(count - 1);
}

/* Whether there are several nodes, and several ranks on one of them. */
static inline bool keel_team_has_levels(const struct keel_team *team)
{
    return team->node_count > 1 && team->node_count < team->size && !team->remote_size;
}

static inline bool keel_tree_has_levels(const struct keel_call *call)
{
    return call->kind >= KEEL_REDUCE && call->kind <= KEEL_REDUCE_SCATTER &&
           keel_team_has_levels(call->team) && call->reduction->commutes;
}

#endif

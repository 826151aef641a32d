/* Collectives that are made of others on subteams. These sources are built into several plugins. */
#ifndef KEEL_COLLECTIVE_LEVELS_H
#define KEEL_COLLECTIVE_LEVELS_H

#include <keel/schedule.h>
#include <keel/tree.h>

/* Adds a collective on a subteam. It is irregular if either buffer is. */
void add_on_subteam(struct keel_call *call, enum keel_subteam which, enum keel_collective kind,
                    int root, struct keel_blocks send, struct keel_blocks receive);

void add_barrier_on(struct keel_call *call, enum keel_subteam which);
void add_bcast_on(struct keel_call *call, enum keel_subteam which, int root, struct keel_data data);

/* Reduces the call's input to rank 0 of a subteam, into scratch memory that only it has. */
struct keel_data add_reduce_to_leader(struct keel_call *call, enum keel_subteam which, bool leads);

/* Plans a reduction for which keel_tree_has_levels holds. */
const struct keel_algorithm *plan_reduction_by_levels(struct keel_call *call);

static inline bool leads_node(const struct keel_team *team)
{
    return team->map.place_of[team->rank] == 0;
}

static inline bool shares_node_with(const struct keel_team *team, int rank)
{
    return team->map.node_of[rank] == team->map.node_of[team->rank];
}

/* Moves data between two ranks, which may be the same. Other ranks do nothing. */
void add_handover(struct keel_call *call, int from, struct keel_data outgoing, int to,
                  struct keel_data incoming);

/* The lowest rank on the node of `rank`. */
int leader_of(const struct keel_team *team, int rank);

#endif

/* Joins a job that another launcher has started, through a kvs plugin, and does among the ranks
 * what Keel's daemon would have done for them. */
#ifndef RUNTIME_RANK_GUEST_H
#define RUNTIME_RANK_GUEST_H

#include "rank/handout.h"

/* Sets `exchange` once a plugin has joined, even if what follows fails. KEEL_RETRY means that no
 * plugin knows this launcher. */
enum keel_result join_as_guest(struct keel_membership *membership,
                               const struct keel_exchange **exchange, struct seating *seating,
                               struct keel_error *error);

#endif

/* What a deadlock report says of collectives: which are under way, and which came before. */
#ifndef KEEL_COLL_HISTORY_H
#define KEEL_COLL_HISTORY_H

#include "coll/collective.h"

/* Gives a collective its number among its communicator's, and remembers it there. */
void history_add(struct collective *collective);

/* A collective is listed while it is a task. */
void history_list(struct collective *collective);
void history_unlist(struct collective *collective);

/* The listed one after `previous`, or the first after NULL; NULL at the end. */
struct collective *history_next_listed(const struct collective *previous);

void history_describe_call(const struct collective *collective, struct keel_collective_call *call);
void history_describe(const struct comm *comm, struct keel_history *history);

#endif

/* Matching: the receives that wait for a message, and the messages that wait for a receive.
 *
 * Both wait in a plain queue, whose head is all that an orderly program ever looks at. Whatever a
 * search passes over moves into a hash index, so nothing is passed over twice. */
#ifndef KEEL_ENGINE_MATCH_H
#define KEEL_ENGINE_MATCH_H

#include "engine/operation.h"

/* A pattern's shape tells which of source and tag are wildcards. */
#define PATTERN_SHAPES 4

/* A message that came before its receive. */
struct arrival {
    struct envelope envelope;
    size_t size;
    struct peer *peer;
    uint64_t sequence;
    struct inbound *inbound; /* NULL if `payload` is all of it */

    TAILQ_ENTRY(arrival) queue;
    bool pooled;
    unsigned indexed; /* one bit for each shape */
    struct index_entry entries[PATTERN_SHAPES];

    char payload[];
};

/* No receive waits for a message in this context, since that would slow all matching. Its arrival
 * posts the chore instead. */
#define LETTER_CONTEXT (UINT64_MAX - 8)
extern struct chore *letter_chore;

void match_post(struct receive *receive);
void match_withdraw(struct receive *receive);

/* The oldest receive that matches, or NULL. The second withdraws it too. */
struct receive *match_find_receive(struct envelope envelope);
struct receive *match_take_receive(struct envelope envelope);

/* That receive, if it is the first in the queue, and a quicker way to take it then. */
struct receive *match_next_in_line(struct envelope envelope);
void match_take_queued(struct receive *receive);

bool match_has_receives(void);
bool match_has_arrivals(void);
void match_keep(struct arrival *arrival);
void match_take_arrival(struct arrival *arrival);

/* The oldest message that matches, or NULL. */
struct arrival *match_find_arrival(struct envelope pattern);

/* Whether there is one, for a wait. The argument is a struct envelope. */
bool match_has_arrival(void *pattern);

/* The message after `previous`, or the oldest after NULL; NULL at the end. */
const struct arrival *match_next_arrival(const struct arrival *previous);

/* One particular message, if it is still unmatched. */
struct arrival *match_find_recalled(struct envelope envelope, const struct peer *peer,
                                    uint64_t sequence);

#endif

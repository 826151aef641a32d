/* What the ranks' histories tell of the collectives in which some of them are stuck. */
#ifndef RUNTIME_REPORT_COLLECTIVES_H
#define RUNTIME_REPORT_COLLECTIVES_H

#include "report/phrases.h"

/* Says where the ranks' calls differ, or else who has not made the awaited one. */
void write_collective_faults(struct buffer *text, const struct findings *findings);

/* For each of the question's communicators, the rank that has made the fewest calls on it. */
struct laggards {
    int ranks[KEEL_HISTORY_LIMIT];
};

struct laggards find_laggards(const struct findings *findings);

/* A rank that has yet to make the collective call of this wait, or KEEL_ANY. */
int find_absentee(const struct findings *findings, const struct laggards *laggards,
                  const struct keel_wait *wait);

#endif

/* What keel-ps and mpiexec say to each other, at mpiexec's local socket: the job's counter.
 *
 * The socket's name is COUNTER_NAME, the user's number, mpiexec's process id and a random number,
 * with dashes between. Each end makes sure that the other is the same user. */
#ifndef RUNTIME_COUNTER_H
#define RUNTIME_COUNTER_H

#define COUNTER_NAME "keel-ps"

/* The columns of a summary, but for the last. */
#define SUMMARY_FORMAT "%8s %6s %6s %11s  %-10s  "

enum {
    COUNTER_MESSAGE_LIMIT = 1 << 30,
    COUNTER_REQUEST_LIMIT = 1 << 20,
};

enum counter_message {
    /* From keel-ps, once. */
    COUNTER_SUMMARY = 1,
    COUNTER_LISTING, /* 0 or 1 for whether stacks are wanted; whose, or nobody's for all */

    /* From mpiexec. */
    COUNTER_TEXT, /* bytes to show */
    COUNTER_END,
    COUNTER_REFUSAL, /* text */
};

#endif

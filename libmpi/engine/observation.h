/* What tools may learn of the engine. The caller holds the lock. */
#ifndef KEEL_ENGINE_OBSERVATION_H
#define KEEL_ENGINE_OBSERVATION_H

#include "engine/operation.h"

/* These two count as they are asked, so that matching need not. */
size_t engine_posted_receives(void);
size_t engine_unexpected_messages(void);

size_t engine_pending_sends(void);

/* The receives that no message has matched, and the sends that wait for their peer's answer. */
void engine_visit_receives(void (*visit)(struct receive *receive, void *context), void *context);
void engine_visit_sends(void (*visit)(struct send *send, void *context), void *context);

/* The rounds of progress in which some task advanced. */
extern uint64_t engine_task_steps;

/* The open transports are numbered from 0, and keep their numbers. NULL is past the last. */
const char *engine_transport_name(int transport);
uint64_t engine_bytes_sent(int transport);

/* Nanoseconds, summed over the threads. */
extern uint64_t engine_time_asleep;

struct happening {
    enum {
        UNEXPECTED_MESSAGE,
        WAKING,
        HAPPENINGS
    } kind;
    struct envelope envelope;
    uint64_t amount; /* the message's bytes, or the sleep's nanoseconds */
};

/* If it is set, it is called from anywhere, and may do what a completion's `notify` may. */
extern void (*engine_observer)(const struct happening *happening);

#endif

/* The threads whose waits have lasted long enough for them to sleep. The caller holds the lock. */
#ifndef KEEL_ENGINE_BLOCKED_H
#define KEEL_ENGINE_BLOCKED_H

#include "engine/operation.h"

struct blocked_thread {
    bool (*ready)(void *argument);
    void *argument;
    const char *call;
    long id;
    TAILQ_ENTRY(blocked_thread) entry;
};

/* The caller sets `ready` and `argument`. */
void blocked_begin(struct blocked_thread *thread);
void blocked_end(struct blocked_thread *thread);

/* The one after `previous`, or the first after NULL; NULL at the end. */
const struct blocked_thread *blocked_next(const struct blocked_thread *previous);

/* Whether the thread's wait would be over if this were done. */
bool blocked_awaits(const struct blocked_thread *thread, struct completion *completion);

/* Waits as engine_wait_until does, for something that no rank of the job need bring about. */
void engine_wait_for_outside(bool (*ready)(void *argument), void *argument);

/* Whether only another rank of the job could get this one moving, given whether threads that are
 * not in MPI may yet call it. Adds a count to `steps` that changes whenever one of those runs. For
 * the helper thread. */
bool engine_is_stuck(bool may_others_call, uint64_t *steps);

#endif

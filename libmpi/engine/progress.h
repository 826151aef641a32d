/* Making progress, and waiting for it. Both let other threads have the lock meanwhile. */
#ifndef KEEL_ENGINE_PROGRESS_H
#define KEEL_ENGINE_PROGRESS_H

#include "engine/operation.h"

/* Work in several steps, such as a collective. Any of the user's threads that waits or tests runs
 * them, outside the transports' progress. A step may start sends and receives, and may release the
 * lock around a user's callback, but never waits. */
enum task_state {
    TASK_POLLING,  /* nothing has changed; what it polls for comes with a keel_wake */
    TASK_ADVANCED, /* something has changed; step again soon */
    TASK_PARKED,   /* do not step again until task_wake */
    TASK_OVER,     /* the engine will not touch the task again: the step may have freed it */
};

/* The caller sets `step`. */
struct task {
    enum task_state (*step)(struct task *task);

    /* The engine's. */
    STAILQ_ENTRY(task) queue;
    bool parked;
    bool woken;
};

void task_start(struct task *task);

/* Makes sure of one more step. A completion's `notify` may call it. */
void task_wake(struct task *task);

/* Work that must go on while the user computes, so the helper thread does it too, after moving
 * packets. It may start sends and receives, but never waits and never releases the lock. */
struct chore {
    void (*run)(struct chore *chore);

    /* The engine's; zero at first. */
    STAILQ_ENTRY(chore) queue;
    bool is_due;
};

/* Has it run once, soon. A completion's `notify` may call this. */
void chore_post(struct chore *chore);

/* Sends what nonblocking sends have left behind. A wait or a test does so even if it is over. */
void engine_flush(void);

/* One round of progress, for a call that must not wait. */
void engine_poll(void);

/* Makes progress, and sleeps when there is none to make, until `ready` holds. Any thread may call
 * `ready`, under the lock, any number of times. */
void engine_wait_until(bool (*ready)(void *argument), void *argument);

void engine_wait(struct completion *completion);

/* Moves packets, and says whether any moved. It keeps the lock, and runs no callback. */
bool progress_packets(void);

/* The rest is for the engine itself. */

/* Moves packets and steps tasks, once. Only the user's threads do this. */
bool progress_round(bool thoroughly);

/* How many rounds there have been. Any thread may ask, even without the lock. */
unsigned progress_rounds(void);

#endif

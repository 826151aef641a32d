#include "engine/blocked.h"

#include "base/call_name.h"
#include "engine/backlog.h"
#include "engine/foreign.h"
#include "engine/inbound.h"
#include "engine/progress.h"
#include "engine/sleep.h"

#include <keel/os/threads.h>

static TAILQ_HEAD(, blocked_thread) threads = TAILQ_HEAD_INITIALIZER(threads);
static int outside_waits;

static void tell_daemon(void)
{
    static uint64_t changes;

    vitals->wait_number = TAILQ_EMPTY(&threads) ? 0 : ++changes;
}

void blocked_begin(struct blocked_thread *thread)
{
    thread->call = call_name;
    thread->id = keel_os_thread_id();
    TAILQ_INSERT_TAIL(&threads, thread, entry);
    tell_daemon();
}

void blocked_end(struct blocked_thread *thread)
{
    TAILQ_REMOVE(&threads, thread, entry);
    tell_daemon();
}

const struct blocked_thread *blocked_next(const struct blocked_thread *previous)
{
    return previous ? TAILQ_NEXT(previous, entry) : TAILQ_FIRST(&threads);
}

/* Nobody else sees the pretence, since the lock is held throughout. */
bool blocked_awaits(const struct blocked_thread *thread, struct completion *completion)
{
    completion->done = true;
    bool would_be_over = thread->ready(thread->argument);
    completion->done = false;

    return would_be_over;
}

void engine_wait_for_outside(bool (*ready)(void *argument), void *argument)
{
    outside_waits++;
    engine_wait_until(ready, argument);
    outside_waits--;
}

static bool is_blocked(long id)
{
    const struct blocked_thread *thread = TAILQ_FIRST(&threads);

    while (thread && thread->id != id)
        thread = TAILQ_NEXT(thread, entry);
    return thread;
}

/* A blocked thread that is awake may be running a callback of the user's. */
bool engine_is_stuck(bool may_others_call, uint64_t *steps)
{
    const struct blocked_thread *thread;
    int count = 0;

    TAILQ_FOREACH (thread, &threads, entry) {
        if (thread->ready(thread->argument))
            return false;
        count++;
    }
    if (count == 0 || sleepers_count() != count)
        return false;

    if (may_others_call && !keel_os_threads_are_parked(is_blocked, steps))
        return false;
    return outside_waits == 0 && !foreigners_are_held() && !backlog_is_held() &&
           !inbound_is_under_way();
}

/* What a thread does when there is no progress to make: it spins, then yields, then sleeps. */
#include "base/clock.h"
#include "engine/blocked.h"
#include "engine/engine.h"
#include "engine/inbound.h"
#include "engine/lock.h"
#include "engine/progress.h"
#include "engine/sleep.h"

#include <sched.h>

#define SPINS_BETWEEN_CLOCKS 32

/* A wait this short is for shared memory, and leaves costly transports alone. */
#define HASTY_SPINS 128

/* Even a rank with a core of its own yields this often, in case it is wrong about that. */
#define YIELD_INTERVAL (10 * MICROSECOND)

/* A yield that takes longer has let something else run. */
#define LONELY_YIELD (2 * MICROSECOND)
#define YIELDS_AFTER_COMPANY 4

/* A sender that is silent for this long is probably not in MPI. */
#define SENDER_SILENCE (30 * MICROSECOND)

/* Waking takes some 20 microseconds, which is nothing after a wait this long. */
#define PATIENCE (500 * MICROSECOND)
#define PATIENCE_ON_QUOTA (20 * MICROSECOND)
#define YIELDS_BEFORE_SLEEP 4

/* Longer than a sleep that no message can end, or two ranks would fall asleep by turns for ever. */
#define PATIENCE_IF_UNWAKEABLE (3 * MILLISECOND)

/* One stretch without progress. All zero at its start. */
struct lull {
    unsigned spins;
    unsigned yields;
    int64_t start;
    int64_t last_yield;
};

/* How many more yields may find the core empty before this rank believes it. */
static int company;

static bool shares_core(void)
{
    return engine_node.crowded || company > 0;
}

static void yield(struct lull *lull, int64_t now)
{
    unlock();
    sched_yield();
    lock();

    lull->yields++;
    if (engine_node.crowded)
        return;

    lull->last_yield = clock_now();
    if (lull->last_yield - now > LONELY_YIELD)
        company = YIELDS_AFTER_COMPANY;
    else if (company > 0)
        company--;
}

/* Passes a moment of a lull, and gives how long that has lasted. */
OUT_OF_LINE static int64_t linger(struct lull *lull, bool must_yield)
{
    int64_t now = clock_now();

    if (!lull->start)
        lull->start = lull->last_yield = now;

    if (now - lull->start > SENDER_SILENCE && inbound_fetch_stalled())
        return 0;
    if (must_yield || now - lull->last_yield > YIELD_INTERVAL)
        yield(lull, now);
    return now - lull->start;
}

static bool is_time_to_sleep(const struct lull *lull, int64_t length)
{
    if (engine_job->crowding == KEEL_SHORT_OF_QUOTA)
        return length > PATIENCE_ON_QUOTA;

    int64_t patience = sleep_was_unwakeable() ? PATIENCE_IF_UNWAKEABLE : PATIENCE;
    return length > patience && lull->yields >= YIELDS_BEFORE_SLEEP;
}

/* False if it is time to sleep. */
static inline bool spin_until(bool (*ready)(void *argument), void *argument)
{
    struct lull lull = {0};

    while (!ready(argument)) {
        unsigned rounds = progress_rounds();

        lock_share();

        /* When other threads are at it too, progress is likely to be theirs. */
        bool alone = progress_rounds() == rounds;
        bool thoroughly = lull.spins >= HASTY_SPINS || lull.yields > 0 || shares_core();
        if (progress_round(thoroughly) || (!alone && ready(argument))) {
            if (alone)
                lull = (struct lull){0};
            continue;
        }

        bool must_yield = shares_core() || !alone;
        if (!must_yield && ++lull.spins % SPINS_BETWEEN_CLOCKS != 0)
            keel_spin_pause();
        else if (is_time_to_sleep(&lull, linger(&lull, must_yield)))
            return false;
    }
    return true;
}

OUT_OF_LINE __attribute__((flatten)) static void block_until(bool (*ready)(void *argument),
                                                             void *argument)
{
    struct blocked_thread self = {.ready = ready, .argument = argument};

    blocked_begin(&self);
    do
        sleep_until(ready, argument);
    while (!spin_until(ready, argument));
    blocked_end(&self);
}

static inline void wait_until(bool (*ready)(void *argument), void *argument)
{
    if (unlikely(!spin_until(ready, argument)))
        block_until(ready, argument);
}

OUT_OF_LINE __attribute__((flatten)) void engine_wait_until(bool (*ready)(void *argument),
                                                            void *argument)
{
    wait_until(ready, argument);
}

static bool is_done(void *completion)
{
    return ((struct completion *)completion)->done;
}

OUT_OF_LINE __attribute__((flatten)) static void wait_for(struct completion *completion)
{
    wait_until(is_done, completion);
}

void engine_wait(struct completion *completion)
{
    if (completion->done)
        engine_flush();
    else
        wait_for(completion);
}

/* A loop of tests is a wait that cannot sleep. */
OUT_OF_LINE __attribute__((flatten)) void engine_poll(void)
{
    static struct lull shared_lull;

    if (progress_round(true)) {
        shared_lull = (struct lull){0};
        return;
    }
    if (!peers_are_awaited()) {
        shared_lull.start = 0;
        if (!shares_core())
            return;
    }

    if (linger(&shared_lull, shares_core()) > PATIENCE) {
        peers_nudge_awaited();
        shared_lull = (struct lull){0};
    }
}

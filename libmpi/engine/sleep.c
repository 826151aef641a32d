#include "engine/sleep.h"

#include "base/clock.h"
#include "engine/bell.h"
#include "engine/engine.h"
#include "engine/lock.h"
#include "engine/observation.h"
#include "engine/peer.h"
#include "engine/progress.h"
#include "engine/transports.h"

#include <poll.h>
#include <semaphore.h>

/* Other threads that make this many rounds in a millisecond can stand in for the watcher. */
#define BUSY_ROUNDS 64

/* No sleep is longer while a transport needs polling. */
#define POLLING_INTERVAL_MS 100

#define FIRST_NUDGE_INTERVAL_MS 4
#define LAST_NUDGE_INTERVAL_MS 1024

struct sleeper {
    bool (*ready)(void *argument);
    void *argument;
    enum {
        AWAKE,
        DOZING,
        WATCHING
    } state;
    sem_t alarm;
    int nudge_interval_ms;
    TAILQ_ENTRY(sleeper) entry;
};

static TAILQ_HEAD(, sleeper) sleepers = TAILQ_HEAD_INITIALIZER(sleepers);
static bool stirred;
static bool was_unwakeable;

uint64_t engine_time_asleep;

static void rouse(struct sleeper *sleeper)
{
    if (sleeper->state == WATCHING)
        bell_ring(BELL_WAITER);
    else if (sleeper->state == DOZING)
        sem_post(&sleeper->alarm);
    sleeper->state = AWAKE;
}

/* Sleeps until roused, or for a millisecond at most. Waking early is harmless. */
static void doze(struct sleeper *self, bool briefly)
{
    int64_t end = clock_now() + MILLISECOND;

    self->state = DOZING;
    unlock();
    if (briefly)
        sem_clockwait(&self->alarm, CLOCK_MONOTONIC,
                      &(struct timespec){end / SECOND, end % SECOND});
    else
        sem_wait(&self->alarm);
    lock();
    self->state = AWAKE;
}

/* Nudges the peers that owe an answer, and gives the time until that should be done again. */
static int nudge_and_back_off(struct sleeper *self)
{
    int interval = self->nudge_interval_ms;

    if (!peers_nudge_awaited())
        return -1;
    if (interval < LAST_NUDGE_INTERVAL_MS)
        self->nudge_interval_ms *= 2;
    return interval;
}

/* Sleeps on the descriptors. False if only time has passed. */
static bool watch(struct sleeper *self)
{
    struct pollfd descriptors[1 + TRANSPORT_LIMIT] = {{bell_descriptor(BELL_WAITER), POLLIN, 0}};
    nfds_t count = 1 + transports_list_descriptors(descriptors + 1);

    bell_expect(true);
    bool armed = transports_arm();
    was_unwakeable = !armed;
    engine_node.heavy_fence();

    bool woken = progress_round(true) || self->ready(self->argument);
    if (!woken) {
        int timeout = nudge_and_back_off(self);

        if (transports_need_polling() && (timeout < 0 || timeout > POLLING_INTERVAL_MS))
            timeout = POLLING_INTERVAL_MS;

        stirred = false;
        self->state = WATCHING;
        unlock();
        woken = poll(descriptors, count, armed ? timeout : 1) > 0;
        lock();
        self->state = AWAKE;
    }

    bell_expect(false);
    if (descriptors[0].revents)
        bell_drain(BELL_WAITER);
    return woken;
}

/* While other threads make progress they find this one's message too, and every ring of the bell
 * would only get in their way. */
static void leave_it_to_others(struct sleeper *self)
{
    unsigned rounds;

    do {
        if (self->ready(self->argument))
            return;
        rounds = progress_rounds();
        doze(self, true);
    } while (progress_rounds() - rounds >= BUSY_ROUNDS);
}

static void keep_watch(struct sleeper *self)
{
    unsigned rounds;

    do
        rounds = progress_rounds();
    while (!watch(self));

    if (progress_rounds() - rounds > 1)
        leave_it_to_others(self);
}

void sleep_until(bool (*ready)(void *argument), void *argument)
{
    struct sleeper self = {ready, argument, .nudge_interval_ms = FIRST_NUDGE_INTERVAL_MS};

    sem_init(&self.alarm, 0, 0);
    TAILQ_INSERT_TAIL(&sleepers, &self, entry);
    int64_t start = clock_now();

    while (TAILQ_FIRST(&sleepers) != &self && !ready(argument))
        doze(&self, false);

    bool is_watcher = TAILQ_FIRST(&sleepers) == &self;
    if (is_watcher && !ready(argument))
        keep_watch(&self);

    TAILQ_REMOVE(&sleepers, &self, entry);
    if (is_watcher && sleepers_exist())
        rouse(TAILQ_FIRST(&sleepers));
    sem_destroy(&self.alarm);

    uint64_t length = (uint64_t)(clock_now() - start);
    engine_time_asleep += length;
    if (engine_observer)
        engine_observer(&(struct happening){WAKING, .amount = length});
}

bool sleep_was_unwakeable(void)
{
    return was_unwakeable;
}

void sleepers_stir(void)
{
    stirred = true;
}

bool sleepers_exist(void)
{
    return !TAILQ_EMPTY(&sleepers);
}

int sleepers_count(void)
{
    const struct sleeper *sleeper;
    int count = 0;

    TAILQ_FOREACH (sleeper, &sleepers, entry)
        count += sleeper->state != AWAKE;
    return count;
}

void sleepers_review(void)
{
    struct sleeper *sleeper;

    TAILQ_FOREACH (sleeper, &sleepers, entry) {
        if (sleeper->state == AWAKE)
            continue;
        if ((stirred && sleeper->state == WATCHING) || sleeper->ready(sleeper->argument))
            rouse(sleeper);
    }
}

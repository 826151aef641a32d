#include "engine/helper.h"

#include "base/clock.h"
#include "engine/backlog.h"
#include "engine/bell.h"
#include "engine/engine.h"
#include "engine/lock.h"
#include "engine/progress.h"
#include "engine/sleep.h"

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>

/* Once called, the helper looks at intervals whether the rank makes progress by itself. */
#define LONGEST_INTERVAL_MS 8
#define LOOKS_BEFORE_RESTING 8

/* While packets flow it stays at work, and puts up with gaps this long. */
#define GAP (100 * MICROSECOND)

static pthread_t thread;
static atomic_bool stopping;
static atomic_bool on_duty;

static void hear_launcher(void)
{
    lock();
    keel_job_progress();
    sleepers_stir();
    unlock();
}

/* Waits for the bell or the time, and says whether the bell rang. */
static bool rest(int timeout_ms)
{
    struct pollfd descriptors[] = {
        {bell_descriptor(BELL_HELPER), POLLIN, 0},
        {keel_job_descriptor(), POLLIN, 0},
    };

    if (poll(descriptors, LENGTH_OF(descriptors), timeout_ms) <= 0)
        return false;
    if (descriptors[1].revents)
        hear_launcher();
    if (descriptors[0].revents)
        bell_drain(BELL_HELPER);
    return descriptors[0].revents;
}

static bool move_packets(void)
{
    lock();
    bool moved = progress_packets();
    unlock();
    return moved;
}

/* Works until the flow dries up or the rank is back, and says whether there was any work. */
static bool stand_in(unsigned rounds)
{
    int64_t last_work = 0;

    do {
        if (move_packets())
            last_work = clock_now();
        else
            sched_yield();
    } while (progress_rounds() == rounds && clock_now() - last_work < GAP && !stopping);
    return last_work != 0;
}

static void do_duty(void)
{
    int interval_ms = 1;
    bool called = true;

    for (int quiet_looks = 0; quiet_looks < LOOKS_BEFORE_RESTING && !stopping;) {
        unsigned rounds = progress_rounds();

        called |= rest(interval_ms);

        bool needed = called || backlog_is_held();
        if (needed && progress_rounds() == rounds && stand_in(rounds))
            interval_ms = 1;
        else if (interval_ms < LONGEST_INTERVAL_MS)
            interval_ms *= 2;

        quiet_looks = needed ? 0 : quiet_looks + 1;
        called = false;
    }
}

static void *run(void *unused)
{
    while (!stopping) {
        /* Either helper_alert sees that the duty is over, or this sees what is held. */
        on_duty = false;
        if (backlog_is_held() || rest(-1)) {
            on_duty = true;
            do_duty();
        }
    }
    return unused;
}

bool helper_start(struct keel_error *error)
{
    sigset_t all;
    sigset_t before;

    stopping = false;

    /* The thread inherits the mask, so that the program's signals never go to it. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&thread, NULL, run, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    return !failure || keel_fail(error, "cannot start a thread: %s", strerror(failure));
}

void helper_stop(void)
{
    stopping = true;
    bell_ring(BELL_HELPER);

    unlock();
    pthread_join(thread, NULL);
    lock();
}

void helper_alert(void)
{
    if (!on_duty && !atomic_exchange(&on_duty, true))
        bell_ring(BELL_HELPER);
}

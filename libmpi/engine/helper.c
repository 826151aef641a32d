#include "engine/helper.h"

#include "base/clock.h"
#include "engine/backlog.h"
#include "engine/bell.h"
#include "engine/engine.h"
#include "engine/lock.h"
#include "engine/progress.h"
#include "engine/sleep.h"
#include "engine/transports.h"

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>

/* Once called, the helper looks at intervals whether the rank makes progress by itself. */
#define LONGEST_INTERVAL_MS 8
#define LOOKS_BEFORE_RESTING 8

/* While packets flow it stays at work, and puts up with gaps this long. */
#define GAP (100 * MICROSECOND)

enum {
    BELL,
    LAUNCHER,
    TRANSPORTS
};

static struct pollfd descriptors[TRANSPORTS + TRANSPORT_LIMIT];
static nfds_t descriptor_count;
static atomic_bool is_list_stale;

static pthread_t thread;
static atomic_bool stopping;
static atomic_bool on_duty;

static void list_descriptors(void)
{
    is_list_stale = false;
    descriptors[BELL] = (struct pollfd){bell_descriptor(BELL_HELPER), POLLIN, 0};
    descriptors[LAUNCHER] = (struct pollfd){keel_job_descriptor(), POLLIN, 0};
    descriptor_count = TRANSPORTS + transports_list_descriptors(descriptors + TRANSPORTS);
}

static void hear_launcher(void)
{
    lock();
    keel_job_progress();
    sleepers_stir();
    unlock();
}

static bool arm_transports(void)
{
    lock();
    bool armed = transports_arm();
    unlock();
    return armed;
}

/* Waits for a call or for the time, and says whether there was a call. */
static bool rest(int timeout_ms, bool heeds_transports)
{
    if (is_list_stale) {
        lock();
        list_descriptors();
        unlock();
    }

    if (heeds_transports && transports_need_polling())
        heeds_transports = arm_transports();
    if (poll(descriptors, heeds_transports ? descriptor_count : TRANSPORTS, timeout_ms) <= 0)
        return false;

    if (descriptors[LAUNCHER].revents)
        hear_launcher();
    if (descriptors[BELL].revents)
        bell_drain(BELL_HELPER);
    return true;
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

static bool must_keep_looking(void)
{
    return backlog_is_held() || transports_need_polling();
}

/* While the rank is in MPI its own traffic must not keep waking this thread. */
static void do_duty(void)
{
    int interval_ms = 1;
    bool is_away = false;

    for (int quiet_looks = 0; quiet_looks < LOOKS_BEFORE_RESTING && !stopping;) {
        unsigned rounds = progress_rounds();
        bool called = rest(interval_ms, is_away);

        is_away = progress_rounds() == rounds && !bell_is_expected();
        bool worked = is_away && stand_in(rounds);

        /* A network transport may be holding back a burst, which must not wait for long. */
        bool is_urgent = worked || (descriptor_count > TRANSPORTS &&
                                    (called || backlog_is_held() || !transports_need_polling()));
        interval_ms = is_urgent ? 1 : MIN(2 * interval_ms, LONGEST_INTERVAL_MS);
        quiet_looks = called || worked || must_keep_looking() ? 0 : quiet_looks + 1;
    }
}

static void *run(void *unused)
{
    while (!stopping) {
        /* Either helper_alert sees that the duty is over, or this sees what is held. */
        on_duty = false;
        if (must_keep_looking() || rest(-1, true)) {
            on_duty = true;
            do_duty();
        }
    }
    return unused;
}

bool start_quiet_thread(pthread_t *started, void *(*work)(void *argument), void *argument,
                        struct keel_error *error)
{
    sigset_t all;
    sigset_t before;

    /* The thread inherits the mask. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(started, NULL, work, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    return !failure || keel_fail(error, "cannot start a thread: %s", strerror(failure));
}

bool helper_start(struct keel_error *error)
{
    stopping = false;
    list_descriptors();
    return start_quiet_thread(&thread, run, NULL, error);
}

void helper_note_transport(void)
{
    is_list_stale = true;
    bell_ring(BELL_HELPER);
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

/* The ways to wait. A transport that forgets to wake a rank shows as a hang. */
#include "transport/host.h"

#include "base/clock.h"
#include "engine/bell.h"

#include <poll.h>
#include <sched.h>
#include <unistd.h>

#define EAGER_TURNS 50

/* How often the host calls a transport that needs polling. */
#define COMPUTING_POLL_MS 2
#define SLEEPING_POLL_MS 100

void spin(void)
{
    static unsigned idle_turns;

    if (progress())
        idle_turns = 0;
    else if (++idle_turns < EAGER_TURNS)
        sched_yield();
    else
        usleep(50);
}

void compute(void)
{
    struct pollfd descriptor = {bench.traits.descriptor, POLLIN, 0};

    if (poll(&descriptor, 1, COMPUTING_POLL_MS) > 0 || bench.traits.needs_polling)
        progress();
}

void spin_for(int milliseconds)
{
    for (int64_t end = clock_now() + milliseconds * MILLISECOND; clock_now() < end;)
        spin();
}

static int timeout_of(int polling_ms)
{
    return bench.traits.needs_polling ? polling_ms : -1;
}

static void sleep_on(enum bell bell, int timeout_ms, const char *where)
{
    struct pollfd descriptors[] = {{bell_descriptor(bell), POLLIN, 0},
                                   {bench.traits.descriptor, POLLIN, 0}};
    const char *outer = enter(where);

    /* The driver's question must not end the sleep that it asks about. */
    while (poll(descriptors, COUNT_OF(descriptors), timeout_ms) < 0)
        continue;
    leave(outer);
    bell_drain(bell);
}

static void sleep_armed(bool (*is_ready)(void *subject), void *subject, bool *has_ended)
{
    bell_expect(true);
    const char *outer = enter("arm");
    bool is_armed = bench.operations.arm && bench.operations.arm(bench.transport);
    leave(outer);
    bench.node.heavy_fence();

    if (!progress() && !(*has_ended = is_ready(subject)))
        sleep_on(BELL_WAITER, is_armed ? timeout_of(SLEEPING_POLL_MS) : 1, "a sleep after arm");
    bell_expect(false);
}

void await(bool (*is_ready)(void *subject), void *subject)
{
    for (bool has_ended = false; !has_ended && !is_ready(subject);) {
        if (bench.manner == SPINNING)
            spin();
        else if (progress())
            continue;
        else if (bench.manner == SLEEPING)
            sleep_armed(is_ready, subject, &has_ended);
        else
            sleep_on(BELL_HELPER, timeout_of(COMPUTING_POLL_MS),
                     "a sleep that only its descriptor or a nudge can end");
    }
}

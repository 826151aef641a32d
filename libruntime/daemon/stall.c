#include "daemon/stall.h"

#include "daemon/world.h"

/* Looks are counted, not timed, so a job that was stopped for a while draws no conclusion. */
enum {
    LOOKS = 10
};

static struct event *timer;

/* It changes with any rank's wait, and is 0 if a rank is in none. */
static uint64_t sum_of_waits(void)
{
    uint64_t sum = 1;

    for (struct rank *rank = node.ranks; rank < node.ranks + node.rank_count; rank++) {
        if (!rank->is_running)
            continue;

        read_vitals(rank);
        if (!rank->member || rank->vitals.wait_number == 0)
            return 0;
        sum += rank->vitals.wait_number;
    }
    return sum;
}

static void look_later(void)
{
    start_timer(timer, ((int64_t)node.plan.stall_milliseconds + LOOKS - 1) / LOOKS);
}

static void look(int descriptor, short what, void *context)
{
    static uint64_t sum_before;
    static int64_t quiet_looks;
    uint64_t sum = sum_of_waits();
    bool was_stalled = quiet_looks >= LOOKS;

    (void)descriptor;
    (void)what;
    (void)context;

    quiet_looks = sum != 0 && sum == sum_before ? quiet_looks + 1 : 0;
    sum_before = sum;
    if (was_stalled != (quiet_looks >= LOOKS))
        send_number(&node.upstream, STREAM_STALLED, !was_stalled);
    look_later();
}

void watch_for_stalls(void)
{
    if (node.plan.stall_milliseconds == 0)
        return;

    timer = new_timer(look, NULL);
    look_later();
}

/* Checks that a rank which has stopped polling is woken. Its peer gives it time to fall asleep. */
#include "transport/checks.h"

#include <unistd.h>

#define NAP_MS 10
#define NAPS 4

/* More than a transport is likely to hold for a peer that is not listening. */
#define BURST_BYTES ((size_t)24 << 20)
#define BURST_PACKETS 4000

/* The first packet finds no connection yet. */
static void wake_by_packets(enum manner manner, void (*meanwhile)(void))
{
    for (uint32_t turn = 1; turn <= NAPS; turn++) {
        if (job->rank == 0) {
            spin_for(NAP_MS);
            post(neighbour(1), turn % 2 ? 8 : bench.traits.whole_size, 0);
        } else if (job->rank == 1) {
            bench.manner = manner;
            await_packets(neighbour(-1), turn);
            bench.manner = SPINNING;
        }
        meet(job->rank == 0 ? meanwhile : spin);
    }
}

static void wake_by_room(size_t size)
{
    if (job->rank == 1)
        usleep(5 * NAP_MS * 1000);

    bench.manner = SLEEPING;
    for (size_t turn = 0; job->rank == 0 && turn < BURST_PACKETS && turn * size < BURST_BYTES;
         turn++)
        post(neighbour(1), size, 0);
    settle();
}

static void rally_asleep(uint32_t earlier)
{
    struct keel_peer *partner = &bench.peers[1 - job->rank];

    for (uint32_t turn = 0; turn < 300; turn++) {
        await_packets(partner, job->rank == 0 ? turn : earlier + turn + 1);
        post(partner, 8, 0);
    }
}

void check_arm(void)
{
    begin();
    if (!bench.operations.arm)
        skip("it has no arm, so a rank that waits looks again every millisecond");

    wake_by_packets(SLEEPING, spin);
    wake_by_room(KEEL_LEAST_PAYLOAD);
    wake_by_room(bench.traits.payload_limit);

    uint32_t earlier = bench.peers[0].received;

    meet(NULL);
    if (job->rank < 2)
        rally_asleep(earlier);
    finish();
}

void check_descriptor(void)
{
    begin();
    if (bench.traits.descriptor < 0)
        skip("it has no descriptor");
    if (bench.traits.needs_polling)
        skip("it `needs_polling`");

    wake_by_packets(COMPUTING, spin);
    finish();
}

static void keep_nudging(void)
{
    const char *outer = enter("nudge");

    bench.operations.nudge(link_to(neighbour(1)));
    leave(outer);
    spin_for(1);
}

void check_nudge(void)
{
    begin();
    if (!bench.operations.nudge)
        skip("it has no nudge");

    wake_by_packets(COMPUTING, keep_nudging);
    finish();
}

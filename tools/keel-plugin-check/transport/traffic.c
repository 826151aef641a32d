/* Checks of sending and delivering packets. */
#include "transport/checks.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define FLOOD_PACKETS 3000
#define PRESSURE_PACKETS 20000
#define PRESSURE_BYTES ((size_t)32 << 20)
#define STREAM_PACKETS 60000
#define RALLY 200

/* Most are short, and a few are as long as can be. */
static size_t size_from(uint64_t bits)
{
    size_t limit = bits % 64 == 0 ? bench.traits.payload_limit : bits % 4 == 0 ? 4096 : 64;

    return (bits >> 8) % (MIN(limit, bench.traits.payload_limit) + 1);
}

static uint32_t flags_from(uint64_t bits)
{
    return bits >> 63 ? KEEL_MORE : 0;
}

/* Rank 1 never connects to rank 0. */
void check_packets(void)
{
    begin();

    if (job->rank == 0) {
        for (size_t size = 0; size <= KEEL_LEAST_PAYLOAD; size++)
            post(neighbour(1), size, 0);
        for (size_t size = 512; size < bench.traits.payload_limit; size *= 2)
            for (size_t near = size - 1; near <= size + 1; near++)
                post(neighbour(1), near, 0);

        post(neighbour(1), bench.traits.whole_size, 0);
        post(neighbour(1), bench.traits.payload_limit, 0);
    }
    finish();
}

static void flood(int packets)
{
    static uint64_t draws;

    for (int turn = 0; turn < packets; turn++) {
        uint64_t bits = scramble((uint64_t)job->rank, draws++);

        bench.is_sated = turn / 100 % 2;
        post(neighbour(1 + (int)((bits >> 40) % (uint64_t)(job->size - 1))), size_from(bits),
             flags_from(bits));
    }
}

void check_flood(void)
{
    begin();
    flood(FLOOD_PACKETS);
    finish();
}

static void press(size_t size)
{
    struct keel_peer *peer = neighbour(1);
    size_t packets = MIN(PRESSURE_PACKETS, PRESSURE_BYTES / size);

    doing("sending to rank %d, which makes no calls", peer->rank);
    for (size_t taken = 0, refused = 0; job->rank == 0 && taken < packets && refused < 100;) {
        if (offer(peer, size, 0) != KEEL_RETRY) {
            taken++;
        } else {
            refused++;
            progress();
        }
    }
    meet(NULL);
    settle();
}

/* First on a link that has yet to be made. */
void check_pressure(void)
{
    begin();
    press(KEEL_LEAST_PAYLOAD);
    press(KEEL_LEAST_PAYLOAD);
    press(bench.traits.payload_limit);
    finish();
}

static void depart(uint32_t count, uint32_t last_flags)
{
    static uint32_t total;
    bool is_gone = !last_flags;

    total += count;
    for (uint32_t left = count; job->rank == 0 && left > 0; left--) {
        enum keel_result result = post(neighbour(1), 24, left > 1 ? KEEL_MORE : last_flags);

        is_gone &= left > 1 || result == KEEL_DONE;
    }

    if (job->rank == 1)
        await_packets(neighbour(-1), total);
    meet(job->rank == 0 && is_gone ? compute : spin);
}

void check_departure(void)
{
    begin();
    depart(1, 0);
    depart(1, 0);
    depart(3, 0);
    depart(1, KEEL_MORE);
    depart(3, KEEL_MORE);
    finish();
}

static bool is_idle(void *unused)
{
    (void)unused;
    return !progress();
}

void check_progress(void)
{
    begin();
    greet();

    if (job->rank == 1)
        usleep(50000);
    for (int turn = 0; job->rank == 0 && turn < STREAM_PACKETS; turn++)
        post(neighbour(1), 0, KEEL_MORE);
    settle();

    doing("waiting for progress to say that it did nothing");
    await(is_idle, NULL);
    finish();
}

static void answer(struct keel_peer *from)
{
    if (from->sent < RALLY)
        offer(from, from->sent % 2 ? KEEL_LEAST_PAYLOAD : 8, 0);
}

/* What an upcall could not send is sent from outside. */
static bool is_rally_over(void *subject)
{
    struct keel_peer *partner = subject;

    if (partner->sent < partner->received)
        answer(partner);
    return partner->sent == RALLY;
}

void check_upcalls(void)
{
    begin();
    bench.on_packet = answer;

    if (job->rank == 0)
        post(neighbour(1), KEEL_LEAST_PAYLOAD, 0);

    doing("answering packets from within deliver");
    if (job->rank < 2)
        await(is_rally_over, &bench.peers[1 - job->rank]);
    finish();
}

static void *take_turn(void *unused)
{
    flood(FLOOD_PACKETS / 20);
    return unused;
}

void check_threads(void)
{
    begin();

    for (int turn = 0; turn < 4; turn++) {
        pthread_t thread;

        expect(pthread_create(&thread, NULL, take_turn, NULL) == 0, "cannot start a thread");
        pthread_join(thread, NULL);
        take_turn(NULL);
    }
    finish();
}

static bool is_committed(void *subject)
{
    const uint64_t *bits = subject;

    return offer_in_place(neighbour(1), MAX(size_from(*bits), 1), flags_from(*bits)) != KEEL_RETRY;
}

static void reserve_and_forget(size_t size)
{
    void *room = reserve(neighbour(1), &size);

    if (room)
        memset(room, 0xff, size);
}

void check_reserve(void)
{
    begin();
    if (!bench.operations.reserve)
        skip("it has no reserve");

    for (uint64_t turn = 0; turn < FLOOD_PACKETS; turn++) {
        uint64_t bits = scramble(0, turn);

        doing("waiting for reserve to give room, after %d rooms were forgotten", (int)turn / 2);
        if (turn % 2)
            reserve_and_forget(MAX(size_from(scramble(1, turn)), 1));

        if (turn % 3)
            await(is_committed, &bits);
        else
            post(neighbour(1), size_from(bits), 0);
    }
    finish();
}

/* Checks of how a transport and its links begin and end. */
#include "transport/checks.h"

#include <stdlib.h>
#include <unistd.h>

#define LAST_PACKETS 500

void check_open(void)
{
    open_transport();

    doing("closing the transport");
    const char *outer = enter("close");
    bench.operations.close(bench.transport);
    leave(outer);
}

void check_connect(void)
{
    bool reaches[RANK_LIMIT] = {false};
    bool has_any = false;

    begin();
    doing("connecting");
    for (int distance = 1; distance < job->size; distance++) {
        struct keel_peer *peer = neighbour(distance);

        peer->link = try_connect(peer);
        reaches[peer->rank] = peer->link;
        expect(try_connect(peer) == peer->link, "connect gives two links for rank %d", peer->rank);
    }

    bool(*judgements)[RANK_LIMIT] = pool_values(reaches, sizeof reaches, spin);

    for (int rank = 0; rank < job->size; rank++) {
        expect(!reaches[rank] || judgements[rank][job->rank],
               "it reaches rank %d, which does not reach this one", rank);
        for (int other = 0; other < job->size; other++)
            has_any |= judgements[rank][other];
    }
    expect(has_any, "no rank reaches any other");

    free(judgements);
    finish();
}

void check_disconnect(void)
{
    begin();
    if (!bench.operations.disconnect)
        skip("it has no disconnect");

    struct keel_peer *partner = job->rank < 2 ? &bench.peers[1 - job->rank] : NULL;

    greet();
    if (partner) {
        doing("disconnecting from rank %d", partner->rank);
        const char *outer = enter("disconnect");
        bench.operations.disconnect(partner->link);
        leave(outer);
    }
    meet(spin);

    for (int distance = 1; distance < job->size; distance++)
        if (neighbour(distance) != partner)
            post(neighbour(distance), 100, 0);
    finish();
}

static void send_and_drain(void)
{
    for (int turn = 0; job->rank == 0 && turn < LAST_PACKETS; turn++)
        post(neighbour(1), turn % 10 ? 300 : bench.traits.whole_size, KEEL_MORE);
    if (job->rank == 0)
        drain();
}

static void dawdle(struct keel_peer *from)
{
    if (from->received % 16 == 0)
        usleep(200);
}

/* First rank 0 only stops calling, and comes back. Then it ends. */
void check_drain(void)
{
    begin();
    bench.on_packet = dawdle;

    send_and_drain();
    if (job->rank == 1)
        await_packets(neighbour(-1), LAST_PACKETS);
    meet(job->rank == 0 ? NULL : spin);

    send_and_drain();
    if (job->rank == 1)
        await_packets(neighbour(-1), 2 * LAST_PACKETS);
    if (job->rank != 0)
        drain();
}

/* Within a job the launcher reports a death, so the transport need not notice it. */
void check_loss(void)
{
    struct keel_peer *victim = &bench.peers[1];

    begin();
    greet();
    for (int rank = 0; rank < job->size; rank++)
        bench.peers[rank].may_be_lost = true;
    meet(spin);

    if (job->rank == victim->rank) {
        keel_job_set_active(false);
        _exit(EXIT_SUCCESS);
    }

    doing("sending to a rank that has died");
    for (int turn = 0; job->rank == 0 && turn < 100 && !victim->is_lost; turn++) {
        offer(victim, bench.traits.whole_size, 0);
        spin_for(1);
    }
}

/* Each process is heard from before its peer knows its secret. */
void check_jobs(void)
{
    bench.ranks_are_jobs = request.plugin->remote;
    begin();
    if (!request.plugin->remote || bench.traits.own_job_only)
        skip("it serves only its own job");

    if (job->rank > 0)
        post(&bench.peers[0], 100, 0);
    settle();
    greet();
    finish();
}

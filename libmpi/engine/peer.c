#include "engine/peer.h"

#include "engine/backlog.h"
#include "engine/observation.h"
#include "engine/transports.h"
#include "error/error.h"

#include <keel/core/settings.h>

#include <stdlib.h>
#include <sys/param.h>

/* In a very large job each sender still gets this much, unless the setting itself is smaller. */
#define LEAST_CREDIT ((size_t)128 << 10)
#define LARGEST_REFUND ((size_t)256 << 10)

struct peer **peer_table;

static SLIST_HEAD(, peer) known = SLIST_HEAD_INITIALIZER(known);
static size_t credit_per_peer;
static size_t refund_threshold;
static size_t awaited;

bool peers_open(int count, struct keel_error *error)
{
    size_t credit = (size_t)keel_number_setting("engine.credit");

    credit_per_peer = MAX(credit / (size_t)count, MIN(credit, LEAST_CREDIT));
    refund_threshold = MIN(credit_per_peer / 4 + 1, LARGEST_REFUND);

    peer_table = calloc((size_t)count, sizeof(struct peer *));
    return peer_table || keel_fail(error, "out of memory for a job of %d ranks", count);
}

bool peers_extend(int count, int new_count)
{
    struct peer **larger = reallocarray(peer_table, (size_t)new_count, sizeof(struct peer *));

    if (!larger)
        return false;

    for (int process = count; process < new_count; process++)
        larger[process] = NULL;
    peer_table = larger;
    return true;
}

struct peer *peer_make(int process)
{
    struct peer *peer = calloc(1, sizeof *peer);

    if (!peer)
        fatal("out of memory for talking to rank %d", process);

    peer->process = process;
    peer->credit = credit_per_peer;
    STAILQ_INIT(&peer->controls);
    TAILQ_INIT(&peer->offering);
    TAILQ_INIT(&peer->streaming);
    SLIST_INSERT_HEAD(&known, peer, known_entry);
    return peer_table[process] = peer;
}

COLD static bool connect_anew(struct peer *peer)
{
    peer->link = transports_connect(peer->process, &peer->transport);
    if (!peer->link)
        return false;

    bool unordered = peer->transport->traits.unordered;
    peer->send = unordered ? send_numbered : peer->transport->operations.send;
    peer->outlet = unordered ? (void *)peer : peer->link;
    peer_update_quick_limit(peer);
    return true;
}

bool peer_connect(struct peer *peer)
{
    return likely(peer->link) || connect_anew(peer);
}

void peer_update_quick_limit(struct peer *peer)
{
    bool open = peer->link && TAILQ_EMPTY(&peer->offering);

    peer->quick_limit = open ? peer->transport->traits.whole_size + 1 : 0;
}

uint64_t engine_bytes_sent(int transport)
{
    struct peer *peer;
    uint64_t bytes = 0;

    SLIST_FOREACH (peer, &known, known_entry) {
        if (peer->link && peer->transport->name == engine_transport_name(transport))
            bytes += peer->bytes_sent;
    }
    return bytes;
}

void peer_await(struct peer *peer, int change)
{
    peer->awaited += change;
    awaited += (size_t)change;
}

bool peers_are_awaited(void)
{
    return awaited > 0;
}

bool peers_nudge_awaited(void)
{
    struct peer *peer;

    if (!peers_are_awaited())
        return false;

    SLIST_FOREACH (peer, &known, known_entry) {
        if (peer->awaited && peer->link && peer->transport->operations.nudge)
            peer->transport->operations.nudge(peer->link);
    }
    return true;
}

/* Nobody waits for credit, so a refusal just leaves it for the next refund. */
COLD static void return_credit(struct peer *peer, size_t cost)
{
    peer->credit_owed += cost;
    if (peer_connect(peer) &&
        try_packet(peer, PACKET_CREDIT, header_with(peer->credit_owed, 0), NULL, 0))
        peer->credit_owed = 0;
}

bool peer_refund_quietly(struct peer *peer, size_t cost)
{
    if (unlikely(peer->credit_owed + cost >= refund_threshold))
        return false;

    peer->credit_owed += cost;
    return true;
}

void peer_refund(struct peer *peer, size_t cost)
{
    if (!peer_refund_quietly(peer, cost))
        return_credit(peer, cost);
}

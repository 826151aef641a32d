/* What the engine knows of another process. A peer is made at first use and never freed. */
#ifndef KEEL_ENGINE_PEER_H
#define KEEL_ENGINE_PEER_H

#include "base/compiler.h"
#include "engine/index.h"
#include "engine/race.h"

#include <keel/courier.h>
#include <keel/transport.h>

#include <sys/queue.h>

struct peer {
    /* For engine_send_now, which takes sizes below `quick_limit`: none while others wait. */
    size_t quick_limit;
    size_t credit;
    uint64_t sent;
    uint64_t bytes_sent; /* in the messages that have been begun */

    /* The transport's `send` and the link; or, if it is unordered, send_numbered and the peer. */
    enum keel_result (*send)(struct keel_link *outlet, uint32_t label, struct keel_header header,
                             const void *payload, size_t size);
    void *outlet;

    uint64_t received;
    size_t credit_owed;
    struct inbound *pushing; /* the latest offer, while its pushed bytes are arriving */

    struct receive *placed; /* matched with a whole message that is being put in its buffer */

    struct keel_courier courier;
    struct race race;
    struct transport *transport; /* NULL until connected, as is the link */
    struct keel_link *link;
    int process;
    int awaited; /* how many operations are waiting for this peer to act */

    /* The backlog, most urgent first. */
    STAILQ_HEAD(, control) controls;
    TAILQ_HEAD(, outbound) offering;
    TAILQ_HEAD(, outbound) streaming;
    bool backlogged;
    TAILQ_ENTRY(peer) backlog_entry;

    /* The packets that are not whole messages, which tells whether any is on its way. */
    uint64_t others_sent;
    uint64_t others_received;

    /* For unordered transports. */
    uint32_t packets_sent;
    uint32_t packets_received;
    size_t packets_early;

    SLIST_ENTRY(peer) known_entry;
};

extern struct peer **peer_table;

COLD struct peer *peer_make(int process);

static inline struct peer *peer_of(int process)
{
    struct peer *peer = peer_table[process];

    return likely(peer) ? peer : peer_make(process);
}

/* Counts an operation that begins (1) or ceases (-1) to wait for the peer's engine. A rank that
 * waits for long has the helper threads of such peers answer for them. */
void peer_await(struct peer *peer, int change);

/* The rest is for the engine itself. */

bool peers_open(int count, struct keel_error *error);

/* Makes room for more process numbers. False for lack of memory. */
bool peers_extend(int count, int new_count);

/* Whether there is a link to the peer. If not, its address has been asked for. */
bool peer_connect(struct peer *peer);

/* Opens or closes the way for engine_send_now, after a change to the link or to `offering`. */
void peer_update_quick_limit(struct peer *peer);

/* Whether any operation waits for a peer. */
bool peers_are_awaited(void);

/* Asks each of those peers to make progress, and says whether there were any. */
bool peers_nudge_awaited(void);

/* Gives back credit, for a message that is no longer kept. */
void peer_refund(struct peer *peer, size_t cost);

/* The same, unless it is time to tell the peer: then it does nothing, and gives false. */
bool peer_refund_quietly(struct peer *peer, size_t cost);

/* The key under which an index holds one message from or to the peer. */
static inline struct envelope peer_key(const struct peer *peer, uint64_t sequence)
{
    return (struct envelope){sequence, peer->process, 0};
}

#endif

/* What the engine knows of another process. A peer is made at first use and never freed. */
#ifndef KEEL_ENGINE_PEER_H
#define KEEL_ENGINE_PEER_H

#include "base/compiler.h"

#include <keel/transport.h>

#include <sys/queue.h>

struct peer {
    /* For engine_send_now, which takes sizes below `quick_limit`: none while others wait. */
    size_t quick_limit;
    size_t credit;
    uint64_t sent;
    enum keel_result (*send)(struct keel_link *link, uint32_t label, struct keel_header header,
                             const void *payload, size_t size);
    struct keel_link *link;

    uint64_t received;
    size_t credit_owed;
    struct inbound *pushing; /* the latest offer, while its pushed bytes are arriving */

    struct transport *transport; /* NULL until connected */
    int process;
    int awaited; /* how many operations are waiting for this peer to act */

    /* The backlog, most urgent first. */
    STAILQ_HEAD(, control) controls;
    TAILQ_HEAD(, outbound) offering;
    TAILQ_HEAD(, outbound) streaming;
    bool backlogged;
    TAILQ_ENTRY(peer) backlog_entry;

    /* For unordered transports. */
    uint32_t packets_sent;
    uint32_t packets_received;

    SLIST_ENTRY(peer) known_entry;
};

extern struct peer **peers;

COLD struct peer *peer_make(int process);

static inline struct peer *peer_of(int process)
{
    struct peer *peer = peers[process];

    return likely(peer) ? peer : peer_make(process);
}

#endif

#include "engine/deliver.h"

#include "engine/inbound.h"
#include "engine/outbound.h"
#include "engine/receive.h"
#include "error/error.h"

#include <stdlib.h>
#include <sys/param.h>

/* A packet that overtook another on an unordered transport. */
struct early {
    struct index_entry entry;
    uint32_t kind;
    struct keel_header header;
    size_t size;
    char payload[];
};

/* By peer and place in line. */
static struct index early_packets = EMPTY_INDEX(early_packets);

/* Gives false when a message has ended. The peer's next one is best left until it has a receive,
 * or it would be copied once more. */
OUT_OF_LINE static bool dispatch(struct peer *peer, uint32_t kind, struct keel_header header,
                                 const void *payload, size_t size)
{
    uint64_t first = header.words[0];
    uint64_t second = header.words[1];

    /* A payload need not be aligned. */
    union {
        struct offer offer;
        struct grant grant;
        uint64_t sequence;
    } body;
    if (kind == PACKET_OFFER || kind == PACKET_GRANT || kind == PACKET_RECALL)
        memcpy(&body, payload, MIN(size, sizeof body));

    peer->others_received += kind != PACKET_WHOLE;
    switch (kind) {
    case PACKET_WHOLE:
        return receive_whole(peer, envelope_of(header), payload, size);
    case PACKET_OFFER:
        receive_offer(peer, envelope_of(header), &body.offer);
        break;
    case PACKET_PUSH:
        return inbound_pushed(peer, payload, size);
    case PACKET_GRANT:
        outbound_granted(peer, first, &body.grant);
        break;
    case PACKET_DATA:
        return inbound_streamed(peer, first, second, payload, size);
    case PACKET_PUT:
        return inbound_put(peer, first, second);
    case PACKET_TAKEN:
        outbound_taken(peer, first);
        return false;
    case PACKET_RECALL:
        receive_recall(peer, envelope_of(header), body.sequence);
        break;
    case PACKET_RECALLED:
        outbound_recalled(peer, first, second);
        break;
    case PACKET_CREDIT:
        peer->credit += first;
        break;
    default:
        fatal("rank %d sent a packet of unknown kind %u; do all ranks run the same Keel?",
              peer->process, kind);
    }
    return true;
}

static void keep_early(struct peer *peer, uint32_t number, uint32_t kind, struct keel_header header,
                       const void *payload, size_t size)
{
    struct early *early = malloc(sizeof *early + size);

    if (!early)
        fatal("out of memory for a packet from rank %d", peer->process);

    *early = (struct early){.kind = kind, .header = header, .size = size};
    keel_copy(early->payload, payload, size);
    index_append(&early_packets, &early->entry, peer_key(peer, number));
    peer->packets_early++;
}

static void count_received(struct peer *peer)
{
    peer->packets_received = (peer->packets_received + 1) % LABEL_NUMBERS;
}

/* Counts one packet as received, and takes the next in line if that is here already. */
static struct early *take_successor(struct peer *peer)
{
    count_received(peer);

    struct index_entry *entry = index_first(&early_packets, peer_key(peer, peer->packets_received));
    if (!entry)
        return NULL;

    index_remove(&early_packets, entry);
    peer->packets_early--;
    return container_of(entry, struct early, entry);
}

OUT_OF_LINE static bool dispatch_in_order(struct peer *peer, uint32_t label,
                                          struct keel_header header, const void *payload,
                                          size_t size)
{
    uint32_t kind = label % (1U << LABEL_KIND_BITS);
    uint32_t number = (label >> LABEL_KIND_BITS) % LABEL_NUMBERS;

    if (likely(number == peer->packets_received && kind == PACKET_WHOLE && !peer->packets_early)) {
        count_received(peer);
        return receive_whole(peer, envelope_of(header), payload, size);
    }
    if (number != peer->packets_received) {
        keep_early(peer, number, kind, header, payload, size);
        return true;
    }

    dispatch(peer, kind, header, payload, size);
    for (struct early *early; (early = take_successor(peer)); free(early))
        dispatch(peer, early->kind, early->header, early->payload, early->size);
    return true;
}

__attribute__((flatten)) bool deliver(struct keel_peer *from, uint32_t label,
                                      struct keel_header header, const void *payload, size_t size)
{
    struct peer *peer = (struct peer *)from;

    if (likely(label == PACKET_WHOLE))
        return receive_whole(peer, envelope_of(header), payload, size);

    if (label & LABEL_NUMBERED)
        return dispatch_in_order(peer, label, header, payload, size);
    return dispatch(peer, label, header, payload, size);
}

void *deliver_place(struct keel_peer *from, uint32_t label, struct keel_header header, size_t size)
{
    return label == PACKET_WHOLE ? receive_place((struct peer *)from, envelope_of(header), size)
                                 : NULL;
}

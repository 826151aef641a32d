/* A host for one transport, as strict as keel/transport.h allows. Whatever the check, it verifies
 * every packet, every result and every upcall. */
#ifndef PLUGIN_CHECK_TRANSPORT_HOST_H
#define PLUGIN_CHECK_TRANSPORT_HOST_H

#include "together.h"
#include "witness.h"

#include <keel/transport.h>

/* No check sends more to one peer. */
#define PACKET_LIMIT 100000

struct keel_peer {
    int rank;
    struct keel_link *link;
    uint32_t sent;
    uint32_t received;
    void *place;       /* for its next packet */
    bool *has_arrived; /* by number */
    bool may_be_lost;  /* the transport may give up on it */
    bool is_lost;
};

struct keel_ticket {
    bool is_pending;
    void (*on_end)(struct keel_ticket *ticket);
    void *subject;
};

/* How a rank waits when `progress` has nothing to do. */
enum manner {
    SPINNING,
    SLEEPING,  /* after `arm`, as a rank in MPI does */
    COMPUTING, /* until its descriptor is readable or it is nudged, as a helper thread does */
};

extern struct bench {
    struct keel_transport_operations operations; /* those that the plugin lacks are NULL */
    struct keel_transport_traits traits;
    struct keel_transport *transport;
    struct keel_node node;
    struct keel_peer peers[RANK_LIMIT];

    /* A check sets these. */
    bool ranks_are_jobs; /* before opening: each rank poses as rank 0 of a job of its own */
    enum manner manner;
    bool is_sated; /* `deliver` gives false */
    void (*on_packet)(struct keel_peer *from);
} bench;

/* host.c */

void load_transport(void);
void open_transport(void);

/* Opens the transport, and learns all addresses. */
void begin(void);

/* Ends a check as MPI_Finalize would, once all packets have arrived. */
void finish(void);

/* The peer so many places on, in a ring of all ranks. */
struct keel_peer *neighbour(int distance);

/* The first calls `connect`. The second does so once, and skips the check if there is no link. */
struct keel_link *try_connect(const struct keel_peer *peer);
struct keel_link *link_to(struct keel_peer *peer);

bool progress(void);
void drain(void);

/* A ticket that has never been used, and how to follow up the result of the call that took it. */
struct keel_ticket *new_ticket(void (*on_end)(struct keel_ticket *ticket), void *subject);
void follow_ticket(struct keel_ticket *ticket, enum keel_result result, const char *function);
void await_tickets(void);

/* patience.c */

/* Makes progress, in the bench's manner, until `is_ready`. */
void await(bool (*is_ready)(void *subject), void *subject);

/* One turn of spinning, or of computing. */
void spin(void);
void compute(void);
void spin_for(int milliseconds);

/* packet.c */

/* Each tries once to send the peer's next packet: by `send`, or by `reserve` and `commit`. */
enum keel_result offer(struct keel_peer *peer, size_t size, uint32_t flags);
enum keel_result offer_in_place(struct keel_peer *peer, size_t size, uint32_t flags);

/* `reserve` alone. */
void *reserve(struct keel_peer *peer, size_t *size);

/* Tries until the packet is taken. It may come out shorter, if it must go through `reserve`. */
enum keel_result post(struct keel_peer *peer, size_t size, uint32_t flags);

void verify_packet(struct keel_peer *from, uint32_t label, struct keel_header header,
                   const void *payload, size_t size);
void verify_payload(const struct keel_peer *from, struct keel_header header, const void *payload,
                    size_t size);

void await_packets(struct keel_peer *from, uint32_t total);

/* All ranks call these. The first waits until every packet sent so far has arrived. The second
 * exchanges a packet with both neighbours. */
void settle(void);
void greet(void);

#endif

/* What the files of this folder need of each other. */
#ifndef KEEL_FABRIC_PARTS_H
#define KEEL_FABRIC_PARTS_H

#include "fabric.h"

/* A frame's origin has this many bits for the count, and all others but the top one for the rank.
 */
#define COUNT_BITS 8
#define COUNTS (1U << COUNT_BITS)
#define RANK_LIMIT (1 << (31 - COUNT_BITS))

/* The header's first word is a count of the host's packets. */
enum signal {
    GREETING,     /* with the sender's address, ahead of all else */
    CONFIRMATION, /* of a question, with its count */
    DISMISSAL,    /* likewise of a farewell */
    QUESTION,     /* have so many packets arrived? */
    FAREWELL,     /* the same, and the sender may end once they have */
    SIGNAL_COUNT,
};

/* fabric.c */

/* For memory that may be registered: a child of fork may lack its whole pages. */
void *allocate_pages(size_t size);

bool is_address(const struct keel_transport *transport, const void *bytes, size_t size);

/* packets.c */
enum keel_result fabric_send(struct keel_link *link, uint32_t label, struct keel_header header,
                             const void *payload, size_t size);
bool send_signal(struct keel_link *link, enum signal signal, uint64_t count);
void parcel_ended(struct parcel *parcel);
void post_slots(struct keel_transport *transport);
bool read_slots(struct keel_transport *transport);

/* transfers.c */
enum keel_result fabric_bulk_receive(struct keel_link *link, uint64_t id,
                                     const struct keel_buffer *buffer, struct keel_ticket *ticket);
enum keel_result fabric_bulk_send(struct keel_link *link, uint64_t id,
                                  const struct keel_buffer *buffer, struct keel_ticket *ticket);
enum keel_result fabric_get(struct keel_link *link, const struct keel_buffer *to,
                            const struct keel_key *from, size_t offset, struct keel_ticket *ticket);
enum keel_result fabric_put(struct keel_link *link, const struct keel_buffer *from,
                            const struct keel_key *to, size_t offset, struct keel_ticket *ticket);
void piece_ended(struct transfer *transfer);
bool resume_transfers(struct keel_transport *transport);

/* contact.c */
void hear_signal(struct keel_link *link, enum signal signal, uint64_t count);
enum keel_result send_to_lost(struct keel_link *link);
void ask_now(struct keel_link *link);
void send_owed_signals(struct keel_transport *transport);
void keep_time(struct keel_transport *transport);
void fabric_drain(struct keel_transport *transport);
bool fabric_is_drained(struct keel_transport *transport);

#endif

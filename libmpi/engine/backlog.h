/* Handing packets to transports, and keeping what they cannot take yet. */
#ifndef KEEL_ENGINE_BACKLOG_H
#define KEEL_ENGINE_BACKLOG_H

#include "datatype/datatype.h"
#include "engine/packet.h"
#include "engine/peer.h"

/* Stands before the `send` of an unordered transport, and gives a packet its place in line. */
enum keel_result send_numbered(struct keel_link *outlet, uint32_t label, struct keel_header header,
                               const void *payload, size_t size);

/* Sends one packet of at most KEEL_LEAST_PAYLOAD bytes to a connected peer, or says that it cannot
 * be done now. */
bool try_packet(struct peer *peer, uint32_t label, struct keel_header header, const void *payload,
                size_t size);

/* Likewise for a stretch of some data, which is not empty. */
struct stretch {
    const struct data *data;
    size_t offset;
    size_t size;
    bool indivisible;
};

enum attempt {
    ATTEMPT_SENT, /* the stretch's size has been lowered to what was sent */
    ATTEMPT_REFUSED,
    ATTEMPT_TOO_LARGE, /* only part of an indivisible stretch would fit */
};

enum attempt try_stretch(struct peer *peer, uint32_t label, struct keel_header header,
                         struct stretch *stretch);

/* Sends a small packet now or later, ahead of any messages that wait. */
void send_control(struct peer *peer, enum packet_kind kind, struct keel_header header,
                  const void *payload, size_t size);

/* Has progress go on with the peer's `offering` and `streaming` queues. */
void backlog_add(struct peer *peer);

/* Sends what can be sent, and says whether there was anything. */
bool backlog_progress(void);

/* Whether packets wait for progress, here or in a transport. Any thread may ask. */
bool backlog_is_held(void);

bool backlog_has_controls(void);

#endif

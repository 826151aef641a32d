/* The sending side of the engine. */
#ifndef KEEL_ENGINE_SEND_H
#define KEEL_ENGINE_SEND_H

#include "engine/operation.h"
#include "engine/packet.h"
#include "engine/peer.h"

/* Sends a short message whole and at once, if it can, and then needs no `struct send`. Otherwise it
 * does nothing. */
static inline bool engine_send_now(struct peer *peer, struct envelope envelope,
                                   const struct data *data, bool urgent)
{
    size_t size = data->size;
    uint32_t label = PACKET_WHOLE | (urgent ? 0 : KEEL_MORE);

    if (unlikely(data->type || size >= peer->quick_limit || peer->credit < message_cost(size)))
        return false;
    if (!packet_taken(peer->send(peer->outlet, label, header_of(envelope), data->base, size)))
        return false;

    peer->credit -= message_cost(size);
    peer->sent++;
    peer->bytes_sent += size;
    return true;
}

OUT_OF_LINE void engine_send_slowly(struct send *send);

/* Starts a send, which may be done on return. Messages to one peer arrive in order. */
static inline void engine_send(struct send *send)
{
    send->completion.cancelled = false;
    send->outbound = NULL;
    send->sequence = send->peer->sent;

    if (likely(!send->synchronous &&
               engine_send_now(send->peer, send->envelope, &send->data, send->urgent))) {
        send->completion.flawless = true;
        complete(&send->completion);
    } else {
        engine_send_slowly(send);
    }
}

/* Tries to take back a send, even one that is done; then it is not done until the peer answers. */
void engine_cancel_send(struct send *send);

#endif

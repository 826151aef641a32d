/* Messages that arrive in several steps, from their offer until their last byte. */
#ifndef KEEL_ENGINE_INBOUND_H
#define KEEL_ENGINE_INBOUND_H

#include "engine/operation.h"
#include "engine/packet.h"
#include "engine/peer.h"

/* Until it has a receive, pushed bytes are kept at `waiting_room`. */
struct inbound *inbound_new(struct peer *peer, uint64_t sequence, const struct offer *offer,
                            char *waiting_room);

/* Gives the message its receive, and completes that in the end. The waiting room is left at once.
 */
OUT_OF_LINE void inbound_match(struct inbound *inbound, struct receive *receive);

/* Whether any has its receive, and has yet to arrive whole. */
bool inbound_is_under_way(void);

/* Forgets one that has no receive. */
void inbound_drop(struct inbound *inbound);

/* What the sender's packets bring. False if that ends the message. */
bool inbound_pushed(struct peer *peer, const void *bytes, size_t size);
bool inbound_streamed(struct peer *peer, uint64_t sequence, size_t offset, const void *bytes,
                      size_t size);
bool inbound_put(struct peer *peer, uint64_t sequence, size_t size);

/* Fetches part of a message whose sender has fallen silent. False if there is none that can be. */
bool inbound_fetch_stalled(void);

#endif

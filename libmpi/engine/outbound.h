/* Sends that take more than one step: what send.c does for the backlog and for answers. */
#ifndef KEEL_ENGINE_OUTBOUND_H
#define KEEL_ENGINE_OUTBOUND_H

#include "engine/packet.h"
#include "engine/peer.h"

bool outbound_exist(void);

/* Go on with a connected peer's queues, and say whether anything was sent. */
bool outbound_offer_queued(struct peer *peer);
bool outbound_stream_queued(struct peer *peer);

void outbound_granted(struct peer *peer, uint64_t sequence, const struct grant *grant);
void outbound_taken(struct peer *peer, uint64_t sequence);
void outbound_recalled(struct peer *peer, uint64_t sequence, bool dropped);

#endif

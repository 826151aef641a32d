/* The receiving side of the engine. */
#ifndef KEEL_ENGINE_RECEIVE_H
#define KEEL_ENGINE_RECEIVE_H

#include "engine/match.h"
#include "engine/packet.h"

/* Starts a receive, which may be done on return. */
void engine_receive(struct receive *receive);

/* Cancels a receive, unless it has been matched. */
void engine_cancel_receive(struct receive *receive);

/* Receives a message that has been taken out of matching with match_take_arrival. */
void engine_receive_arrival(struct receive *receive, struct arrival *arrival);

/* The rest is for the packets that begin and recall messages. */

/* False if the caller of progress has what it waited for. */
bool receive_whole(struct peer *peer, struct envelope envelope, const void *payload, size_t size);

/* Matches a whole message ahead of its payload, if that can go straight into the buffer. */
void *receive_place(struct peer *peer, struct envelope envelope, size_t size);

void receive_offer(struct peer *peer, struct envelope envelope, const struct offer *offer);
void receive_recall(struct peer *peer, struct envelope envelope, uint64_t sequence);

#endif

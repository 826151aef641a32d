/* The receiving side of the engine. */
#ifndef KEEL_ENGINE_RECEIVE_H
#define KEEL_ENGINE_RECEIVE_H

#include "engine/match.h"

/* Starts a receive, which may be done on return. */
void engine_receive(struct receive *receive);

/* Cancels a receive, unless it has been matched. */
void engine_cancel_receive(struct receive *receive);

/* Receives a message that has been taken out of matching with match_take_arrival. */
void engine_receive_arrival(struct receive *receive, struct arrival *arrival);

#endif

/* Questions to ranks, and their answers, as the fields of a message. */
#ifndef RUNTIME_STATE_WIRE_H
#define RUNTIME_STATE_WIRE_H

#include "common/wire.h"

#include <keel/runtime/state.h>

/* A question that is read points into the message. */
void put_question(struct buffer *buffer, struct keel_question *question, int job_size);
void take_question(struct message *message, struct keel_question *question, int job_size);

void put_state(struct buffer *buffer, struct keel_state *state, int job_size);
void take_state(struct message *message, struct keel_state *state, int job_size);

#endif

/* Asks every rank what it is doing, and collects the answers. Several inquiries may be open. */
#ifndef RUNTIME_HEAD_INQUIRY_H
#define RUNTIME_HEAD_INQUIRY_H

#include "launch/protocol.h"
#include "launch/tree.h"

#include <keel/runtime/state.h>

struct testimony {
    enum standing standing;
    char last_call[KEEL_CALL_SIZE];
    struct keel_state *state; /* NULL unless the rank itself has answered */
};

struct findings {
    int size;
    struct testimony *ranks;
    struct keel_question question;
};

/* Called once all have answered, or after two seconds. The findings last only for the call. */
typedef void inquiry_end(const struct findings *findings, void *context);

void open_inquiries(struct tree *tree);

/* Call this only once the roster is open. It fills in the question's `ended`. */
void inquire(struct keel_question question, inquiry_end *end, void *context);

/* Handle STREAM_STANDING and STREAM_ANSWER. Each fails if the message is malformed. */
bool take_standing(struct message *message);
bool take_answer(struct message *message);

#endif

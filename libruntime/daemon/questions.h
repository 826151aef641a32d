/* Finds out for mpiexec what the node's ranks are doing. Each fails if the message is malformed. */
#ifndef RUNTIME_DAEMON_QUESTIONS_H
#define RUNTIME_DAEMON_QUESTIONS_H

#include "daemon/node.h"

/* Handles STREAM_QUESTION: tells each rank's standing, and asks those that can answer. */
bool put_question_to_ranks(struct message *message);

/* Handles WIREUP_ANSWER. */
bool pass_on_answer(const struct rank *rank, const struct message *message);

/* Handles STREAM_STACK_WANTED. The answer follows when eu-stack has ended. */
bool trace_stack(struct message *message);

#endif

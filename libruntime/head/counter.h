/* Answers keel-ps. A job for which the socket cannot be opened simply is not listed. */
#ifndef RUNTIME_HEAD_COUNTER_H
#define RUNTIME_HEAD_COUNTER_H

#include "head/head.h"
#include "launch/tree.h"

void open_counter(const struct launch *launch, struct tree *tree);
void close_counter(void);

/* One word for the list of jobs, which lasts. */
void set_job_state(const char *word);

/* Handles STREAM_STACK. Fails if the message is malformed. */
bool take_stack(struct message *message);

#endif

/* Feeds mpiexec's stdin to the ranks that read it, no faster than the slowest of them. */
#ifndef RUNTIME_DAEMON_INPUT_H
#define RUNTIME_DAEMON_INPUT_H

#include "common/wire.h"

/* Gives a new reader's end, for the caller to close, or -1 and errno. */
int open_input(void);

/* Handles STREAM_INPUT. Fails if it is malformed, or out of turn. */
bool take_input(struct message *message);

#endif

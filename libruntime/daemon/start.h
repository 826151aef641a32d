/* Starts the node's ranks. */
#ifndef RUNTIME_DAEMON_START_H
#define RUNTIME_DAEMON_START_H

/* Stops at the first failure, and reports it. */
void start_ranks(void);

#endif

/* Supervises the ranks' processes, from their start to the end of the last descendant. */
#ifndef RUNTIME_DAEMON_RANKS_H
#define RUNTIME_DAEMON_RANKS_H

#include "daemon/node.h"

/* Takes over a rank whose process has been started. */
void watch_rank(struct rank *rank);
void reap_ranks(void);

/* Tells mpiexec which process has joined as this rank. */
void note_join(struct rank *rank, pid_t process);

/* The process that had joined as this rank has ended while it was active. */
void note_loss(struct rank *rank);
void report_loss(struct rank *rank);

/* These reach each rank's whole process group. `end_ranks` kills after the grace period. */
void signal_ranks(int signal_number);
void end_ranks(int signal_number);

/* Stops the event loop once the ranks have exited and their output has ended. */
void stop_when_finished(void);

/* Kills all that is left, and sends the last of the output. */
void clear_up_ranks(void);

#endif

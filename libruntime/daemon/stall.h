/* Tells mpiexec when all of the node's ranks have been waiting for long, and when that is over.
 * It only reads their vitals, so the ranks pay nothing. */
#ifndef RUNTIME_DAEMON_STALL_H
#define RUNTIME_DAEMON_STALL_H

void watch_for_stalls(void);

#endif

#ifndef KEEL_DYNAMIC_SPAWN_H
#define KEEL_DYNAMIC_SPAWN_H

#include "comm/comm.h"

/* If the job was spawned, connects it to its parents. Gives an error class. */
int spawn_meet_parents(struct comm *world);

/* How many error codes this thread's last spawn gave as MPI_ERR_SPAWN. Asking resets it. */
int spawn_take_failures(void);

#endif

#ifndef KEEL_DYNAMIC_SPAWN_H
#define KEEL_DYNAMIC_SPAWN_H

#include "comm/comm.h"

/* If the job was spawned, connects it to its parents. Gives an error class. */
int spawn_meet_parents(struct comm *world);

#endif

/* Spawned jobs. Each has an mpiexec of its own, which is a child of the spawning process, writes to
 * that one's streams, and dies with it. A thread waits for each mpiexec, and the process does not
 * exit before all have ended. */
#ifndef KEEL_DYNAMIC_OFFSPRING_H
#define KEEL_DYNAMIC_OFFSPRING_H

#include "comm/inter.h"

/* Runs the command, and waits for the job that it starts to call the port. From then on, that job's
 * failure ends this one. `program` is for messages. Gives an error class. */
int offspring_start(char *const *arguments, char *const *environment, const char *program,
                    const char *port, struct rendezvous *rendezvous);

#endif

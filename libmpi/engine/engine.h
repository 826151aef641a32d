/* The engine carries messages between processes: it matches them, runs the protocols, controls the
 * flow, and waits. It knows nothing of communicators or requests. Callers hold the lock. */
#ifndef KEEL_ENGINE_ENGINE_H
#define KEEL_ENGINE_ENGINE_H

#include <keel/node.h>
#include <keel/runtime/job.h>

/* Both are set by the first engine_start, and last as long as the process. A process number is a
 * rank in this job, or one that foreign.h gives. */
extern const struct keel_job *engine_job;
extern struct keel_node engine_node;

/* Joins the job and opens the transports, if that has not been done, and waits for the other ranks
 * to do so. Then it starts the helper thread. Gives an error class. */
int engine_start(void);

/* Sends what is still held, and stops the helper thread. The engine can start again. */
void engine_stop(void);

/* Waits until every send is done, for an end that no barrier precedes. */
void engine_finish_sends(void);

/* Whether the settings let ranks talk through shared memory. */
bool engine_shares_memory(void);

#endif

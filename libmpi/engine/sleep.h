/* Sleeping waits. The first thread to sleep watches the doorbell and the transports; the others
 * sleep until whichever thread releases the lock finds them ready. */
#ifndef KEEL_ENGINE_SLEEP_H
#define KEEL_ENGINE_SLEEP_H

#include <stdbool.h>

/* Releases the lock until `ready` holds, or until there is progress to make. */
void sleep_until(bool (*ready)(void *argument), void *argument);

/* Notes a change that the watcher would not hear of, such as a new task or backlog. */
void sleepers_stir(void);

/* For the lock. */
bool sleepers_exist(void);

/* Whether the latest sleep lasted a fixed millisecond, since some transport could not end it. */
bool sleep_was_unwakeable(void);

/* How many are asleep at this moment. */
int sleepers_count(void);
void sleepers_review(void);

#endif

/* What the other threads of this process are doing. */
#ifndef KEEL_OS_THREADS_H
#define KEEL_OS_THREADS_H

#include <stdbool.h>
#include <stdint.h>

long keel_os_thread_id(void);

/* Whether each thread but the caller is exempt, or is known to be parked: asleep until another
 * thread of this process wakes it. Adds to `sleeps` how often those have fallen asleep, so that two
 * calls show whether any ran in between. */
bool keel_os_threads_are_parked(bool (*is_exempt)(long id), uint64_t *sleeps);

#endif

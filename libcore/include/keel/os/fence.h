/* Asymmetric fences: a rare path pays for the memory fence that a hot path leaves out. */
#ifndef KEEL_OS_FENCE_H
#define KEEL_OS_FENCE_H

#include <stdbool.h>

/* Lets the two calls below reach this process. If it fails, hot paths need fences of their own.
 * It is quickest while the process has one thread. */
bool keel_os_allow_fences(void);

/* Acts as a full fence in the caller and in every thread of this process. */
void keel_os_fence_threads(void);

/* Acts as a full fence in the caller and in every process that has allowed it. */
bool keel_os_fence_processes(void);

#endif

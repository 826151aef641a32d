/* How the ranks of a check work together: through the launcher, never through the plugin. */
#ifndef PLUGIN_CHECK_TOGETHER_H
#define PLUGIN_CHECK_TOGETHER_H

#include <keel/runtime/job.h>

/* Set by join_job. */
extern const struct keel_job *job;

void join_job(void);

/* Waits for all ranks. If there is `meanwhile`, it is called over and over until they have come. */
void meet(void (*meanwhile)(void));

/* A meeting to which each rank brings `size` bytes. Gives all of them, by rank, to be freed. */
void *pool_values(const void *own, size_t size, void (*meanwhile)(void));

#endif

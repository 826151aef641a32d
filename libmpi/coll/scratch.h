/* Working memory for collectives. Small blocks are kept, so that a steady state allocates nothing.
 */
#ifndef KEEL_COLL_SCRATCH_H
#define KEEL_COLL_SCRATCH_H

#include <stddef.h>
#include <sys/queue.h>

/* Blocks that are freed together. */
SLIST_HEAD(scratch, scratch_block);

/* Aligned as malloc's memory is. NULL if memory has run out. */
void *scratch_take(struct scratch *scratch, size_t size);
void scratch_free(struct scratch *scratch);

#endif

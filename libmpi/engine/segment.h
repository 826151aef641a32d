/* Memory that the node's other ranks can map, so that a message from or to it takes one copy. */
#ifndef KEEL_ENGINE_SEGMENT_H
#define KEEL_ENGINE_SEGMENT_H

#include <keel/transport.h>

/* Aligned to a page. NULL if such memory cannot be had, or would be of no use. */
void *segment_allocate(size_t size);

/* False if segment_allocate did not give this address. */
bool segment_free(void *address);

/* Describes any memory of this process to a transport. */
struct keel_buffer buffer_at(void *address, size_t size);

#endif

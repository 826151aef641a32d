/* Where every packet comes in. */
#ifndef KEEL_ENGINE_DELIVER_H
#define KEEL_ENGINE_DELIVER_H

#include <keel/transport.h>

/* The upcall of that name. */
bool deliver(struct keel_peer *from, uint32_t label, struct keel_header header, const void *payload,
             size_t size);

/* And its `place`. */
void *deliver_place(struct keel_peer *from, uint32_t label, struct keel_header header, size_t size);

#endif

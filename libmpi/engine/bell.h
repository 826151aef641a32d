/* Doorbells, by which the ranks of a node wake each other. Each rank has one for its waiting
 * threads and one for its helper thread. tests/models/wake.pml checks the protocol. */
#ifndef KEEL_ENGINE_BELL_H
#define KEEL_ENGINE_BELL_H

#include <keel/node.h>

enum bell {
    BELL_WAITER,
    BELL_HELPER,
    BELL_COUNT,
};

/* Opens this rank's bells, and fills in all of the node's services but `crowded`. */
bool bells_open(const struct keel_arena *arena, struct keel_node *node, struct keel_error *error);

/* Any thread may call the rest. The descriptor is readable from a ring until the next drain. */
int bell_descriptor(enum bell bell);
void bell_ring(enum bell bell);
void bell_drain(enum bell bell);

/* Says whether peers must ring for what they send. Follow a `true` with the node's heavy fence,
 * and then look for work once more. */
void bell_expect(bool expected);
bool bell_is_expected(void);

#endif

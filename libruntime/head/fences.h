/* Counts the nodes whose ranks have all entered a fence, and releases them together. */
#ifndef RUNTIME_HEAD_FENCES_H
#define RUNTIME_HEAD_FENCES_H

#include "launch/tree.h"

/* Handles STREAM_FENCE, of which `node_count` complete a fence. Fails if it is malformed. */
bool count_fence(struct tree *tree, int node_count, struct message *message);

#endif

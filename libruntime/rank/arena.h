/* This process's attachment to its node's arena. */
#ifndef RUNTIME_RANK_ARENA_H
#define RUNTIME_RANK_ARENA_H

#include <keel/arena.h>

/* Maps the file for good, and takes its descriptor. NULL on failure. */
const struct keel_arena *attach_arena(int file, int local_rank, int local_size,
                                      struct keel_error *error);

/* Closes the descriptor, in the child of a fork. */
void disown_arena(void);

#endif

/* The sparse file behind a node's arena: a part that every rank maps, and then the segments. */
#ifndef RUNTIME_ARENA_FILE_H
#define RUNTIME_ARENA_FILE_H

#include <keel/arena.h>

#define ARENA_UNIT (2 * KEEL_CACHE_LINE)

/* Makes a file for so many ranks. It is all zeros, which is an empty arena. -1 on failure. */
int create_arena_file(int local_size, struct keel_error *error);

/* How much of a file of that size the ranks map. */
uint64_t arena_mapped_size(int local_size, uint64_t file_size);

/* The arena begins with a header, and each rank's vitals. What follows the last is handed out. */
uint64_t arena_vitals_offset(int local_rank);

/* Moves a descriptor out of the way of a program that has closed a standard stream. It stays
 * closed on exec. Passes -1 through. */
int above_standard_streams(int descriptor);

#endif

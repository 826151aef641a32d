/* The memory that the ranks of one job share on one node. "Same node" means "attached to it".
 *
 * The arena is mapped at a different address in each process, so ranks tell each other offsets.
 * Offset 0 is never handed out, and means failure. Pages cost nothing until they are touched.
 * Within a process, calls must not overlap; no call waits for another process. */
#ifndef KEEL_ARENA_H
#define KEEL_ARENA_H

#include <keel/plugin.h>

/* Data that different cores write is kept this far apart. */
#define KEEL_CACHE_LINE 64

struct keel_arena {
    size_t size;

    char *base; /* where this process has the arena */
    int local_rank;
    int local_size;

    /* The zeroed block called `name` (at most 31 bytes), the same for all ranks that ask. It is
     * aligned to a page and lasts as long as the job. All callers give the same size. */
    uint64_t (*area)(const char *name, size_t size);

    /* A zeroed block, aligned to two cache lines, and to a page if it is as large as one. The
     * process that allocated it releases it, once no other rank will touch it again. */
    uint64_t (*allocate)(size_t size);
    void (*release)(uint64_t offset, size_t size);

    /* A segment is zeroed shared memory of any size, outside `base`, that each rank maps only if
     * it needs to. Its number is never used again, so a stale mapping is harmless. `map_segment`
     * gives NULL on failure, and munmap undoes it. Destroying returns the pages to the system. */
    uint64_t (*create_segment)(size_t size);
    void *(*map_segment)(uint64_t segment, size_t size);
    void (*destroy_segment)(uint64_t segment, size_t size);
};

static inline void *keel_arena_at(const struct keel_arena *arena, uint64_t offset)
{
    return arena->base + offset;
}

/* Takes the page faults of zeroed memory at once, which would otherwise each delay a message. On a
 * node of many ranks it does nothing, since there most such memory stays unused. */
static inline void keel_arena_touch(const struct keel_arena *arena, void *memory, size_t size)
{
    for (size_t at = 0; arena->local_size <= 16 && at < size; at += 4096)
        ((volatile char *)memory)[at] = 0;
}

#endif

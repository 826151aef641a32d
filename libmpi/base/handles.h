/* A table from handles to the things that the user made. The caller holds the lock. */
#ifndef KEEL_BASE_HANDLES_H
#define KEEL_BASE_HANDLES_H

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>

/* Smaller handles are predefined. The limit leaves room for the tags of MPICH's handles. */
#define FIRST_HANDLE (1 << 14)
#define HANDLE_LIMIT (1 << 26)

/* All zero is an empty table. */
struct handles {
    void **things;
    uint32_t used;
    uint32_t capacity;

    /* Freed places are reused oldest first and not at once, so a stale handle is usually caught. */
    uint32_t *next_free;
    uint32_t oldest_free;
    uint32_t newest_free;
    uint32_t free_count;
};

/* Gives a new handle for `thing`, or 0 when memory or handles have run out. */
int handles_add(struct handles *handles, void *thing);
void handles_remove(struct handles *handles, int handle);

/* NULL for any value that is not a live handle. */
static inline void *handles_find(const struct handles *handles, uintptr_t handle)
{
    uintptr_t place = handle - FIRST_HANDLE;

    return likely(place < handles->used) ? handles->things[place] : NULL;
}

#endif

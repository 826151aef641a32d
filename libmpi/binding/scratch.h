/* Memory for one call's translated arrays and strings: on the stack while that lasts. */
#ifndef KEEL_BINDING_SCRATCH_H
#define KEEL_BINDING_SCRATCH_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

struct scratch {
    size_t used;
    void **blocks; /* from the heap; each begins with the address of the one before */
    bool failed;
    int64_t stack[1024];
};

COLD void *scratch_from_heap(struct scratch *scratch, size_t size);
COLD void scratch_free_heap(struct scratch *scratch);

static inline void scratch_open(struct scratch *scratch)
{
    scratch->used = 0;
    scratch->blocks = NULL;
    scratch->failed = false;
}

/* Room for `count` elements, or for none if that is negative. NULL sets `failed`. */
static inline void *scratch_take(struct scratch *scratch, int64_t count, size_t element_size)
{
    size_t size = 0;

    if (count > 0 && __builtin_mul_overflow(count, element_size, &size))
        size = SIZE_MAX;
    if (unlikely(size > sizeof scratch->stack - scratch->used * sizeof(int64_t)))
        return scratch_from_heap(scratch, size);

    void *room = scratch->stack + scratch->used;
    scratch->used += (size + sizeof(int64_t) - 1) / sizeof(int64_t);
    return room;
}

static inline void scratch_close(struct scratch *scratch)
{
    if (unlikely(scratch->blocks))
        scratch_free_heap(scratch);
}

#endif

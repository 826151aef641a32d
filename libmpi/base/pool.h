/* Keeps freed blocks of one size for reuse, so that a steady state allocates nothing. */
#ifndef KEEL_BASE_POOL_H
#define KEEL_BASE_POOL_H

#include "base/compiler.h"

#include <stdlib.h>

#define POOL_LIMIT 4096

/* Set `block_size` and zero the rest. */
struct pool {
    size_t block_size;
    size_t count;
    void **first;
};

/* The block is not zeroed. NULL if memory has run out. */
static inline void *pool_take(struct pool *pool)
{
    void **block = pool->first;

    if (unlikely(!block))
        return malloc(pool->block_size);

    pool->first = *block;
    pool->count--;
    return block;
}

static inline void pool_give(struct pool *pool, void *block)
{
    if (unlikely(pool->count == POOL_LIMIT)) {
        free(block);
        return;
    }

    *(void **)block = pool->first;
    pool->first = block;
    pool->count++;
}

#endif

#include "coll/scratch.h"

#include "base/pool.h"

#include <stdint.h>

struct scratch_block {
    SLIST_ENTRY(scratch_block) link;
    struct pool *pool; /* NULL if it is too large for all of them */
    max_align_t bytes[];
};

static struct pool pools[] = {
    {.block_size = 256},
    {.block_size = 1 << 10},
    {.block_size = 8 << 10},
    {.block_size = 64 << 10},
};

static struct pool *pool_for(size_t size)
{
    for (size_t i = 0; i < LENGTH_OF(pools); i++)
        if (size <= pools[i].block_size)
            return &pools[i];
    return NULL;
}

void *scratch_take(struct scratch *scratch, size_t size)
{
    if (size > PTRDIFF_MAX - sizeof(struct scratch_block))
        return NULL;

    size_t whole = sizeof(struct scratch_block) + size;
    struct pool *pool = pool_for(whole);
    struct scratch_block *block = pool ? pool_take(pool) : malloc(whole);

    if (!block)
        return NULL;

    block->pool = pool;
    SLIST_INSERT_HEAD(scratch, block, link);
    return block->bytes;
}

void scratch_free(struct scratch *scratch)
{
    while (!SLIST_EMPTY(scratch)) {
        struct scratch_block *block = SLIST_FIRST(scratch);

        SLIST_REMOVE_HEAD(scratch, link);
        if (block->pool)
            pool_give(block->pool, block);
        else
            free(block);
    }
}

/* The fixed pool through which a rank sends its larger payloads, to any number of peers.
 *
 * Chunks come back only when none is left, so that writes cycle through the whole pool: a line that
 * the receiver has read just now is slower to write than one that has left its cache. */
#include "shm.h"

#include <stdlib.h>
#include <sys/param.h>

#define SMALLEST_CHUNK ((size_t)4 << 10)

void pool_plan(struct pool *pool, size_t size, int ranks)
{
    pool->chunk_size = LARGEST_CHUNK;
    while (pool->chunk_size > SMALLEST_CHUNK && size / pool->chunk_size < 2 * (size_t)ranks)
        pool->chunk_size /= 2;

    pool->chunk_count = size / pool->chunk_size;
    pool->quota = ranks > 2 ? (pool->chunk_count + 1) / 2 : pool->chunk_count;
    STAILQ_INIT(&pool->free);
}

/* At first use. A rank that cannot have a pool does without. */
static void fill(struct pool *pool, const struct keel_arena *arena)
{
    pool->chunks = calloc(pool->chunk_count, sizeof *pool->chunks);

    uint64_t offset = pool->chunks ? arena->allocate(pool->chunk_count * pool->chunk_size) : 0;
    if (!offset)
        pool->chunk_count = 0;

    keel_arena_touch(arena, keel_arena_at(arena, offset), pool->chunk_count * pool->chunk_size);
    for (size_t i = 0; i < pool->chunk_count; i++) {
        pool->chunks[i].offset = offset + i * pool->chunk_size;
        STAILQ_INSERT_TAIL(&pool->free, &pool->chunks[i], entry);
    }
}

static void reclaim_from(struct pool *pool, struct keel_link *link)
{
    uint64_t consumed = atomic_load_explicit(lines_consumed(&link->place), memory_order_acquire);

    while (link->chunks_held > 0 && STAILQ_FIRST(&link->chunks)->free_after <= consumed) {
        struct chunk *chunk = STAILQ_FIRST(&link->chunks);

        STAILQ_REMOVE_HEAD(&link->chunks, entry);
        STAILQ_INSERT_TAIL(&pool->free, chunk, entry);
        if (--link->chunks_held == 0) {
            link->filling = NULL;
            LIST_REMOVE(link, holder_entry);
        }
    }
}

static void reclaim(struct pool *pool)
{
    for (struct keel_link *link = LIST_FIRST(&pool->holders), *next; link; link = next) {
        next = LIST_NEXT(link, holder_entry);
        reclaim_from(pool, link);
    }
}

static bool take_chunk(struct pool *pool, struct keel_link *link)
{
    if (!pool->chunks && pool->chunk_count > 0)
        fill(pool, link->transport->arena);

    if (link->chunks_held == pool->quota)
        reclaim_from(pool, link);
    else if (STAILQ_EMPTY(&pool->free))
        reclaim(pool);

    struct chunk *chunk = STAILQ_FIRST(&pool->free);
    if (!chunk || link->chunks_held == pool->quota)
        return false;

    STAILQ_REMOVE_HEAD(&pool->free, entry);
    STAILQ_INSERT_TAIL(&link->chunks, chunk, entry);
    if (link->chunks_held++ == 0)
        LIST_INSERT_HEAD(&pool->holders, link, holder_entry);

    chunk->used = 0;
    chunk->free_after = 0;
    link->filling = chunk;
    return true;
}

__attribute__((noinline)) void *pool_reserve(struct keel_link *link, size_t size)
{
    struct pool *pool = &link->transport->pool;
    bool fits = link->filling && size <= pool->chunk_size - link->filling->used;

    if (!fits && !take_chunk(pool, link))
        return NULL;
    return keel_arena_at(link->transport->arena, link->filling->offset + link->filling->used);
}

uint64_t pool_commit(struct keel_link *link, size_t size)
{
    struct chunk *chunk = link->filling;
    uint64_t offset = chunk->offset + chunk->used;

    chunk->used += roundup(size, KEEL_CACHE_LINE);
    chunk->free_after = lines_passed(&link->place) + 1;
    return offset;
}

#include "engine/index.h"

#include "base/compiler.h"

#include <stdlib.h>

static struct index_entry **bucket_of(const struct index *index, struct envelope key)
{
    uint64_t word = (uint64_t)(uint32_t)key.source << 32 | (uint32_t)key.tag;
    uint64_t hash = (key.context * 0xd6e8feb86659fd93U + word) * 0x9e3779b97f4a7c15U;

    return &index->buckets[hash >> index->shift];
}

/* The pointer to the ring with this key, or to the NULL that ends its bucket. */
static struct index_entry **place_of(const struct index *index, struct envelope key)
{
    struct index_entry **place = bucket_of(index, key);

    while (*place && !envelope_equal((*place)->key, key))
        place = &(*place)->chain;
    return place;
}

static size_t bucket_count(const struct index *index)
{
    return (size_t)1 << (64 - index->shift);
}

/* Without memory the chains just get longer. */
COLD static void grow(struct index *index)
{
    size_t count = bucket_count(index);
    struct index_entry **old = index->buckets;
    struct index_entry **buckets = calloc(4 * count, sizeof(struct index_entry *));

    if (!buckets)
        return;
    index->buckets = buckets;
    index->shift -= 2;

    for (size_t i = 0; i < count; i++) {
        for (struct index_entry *ring = old[i], *next; ring; ring = next) {
            struct index_entry **bucket = bucket_of(index, ring->key);

            next = ring->chain;
            ring->chain = *bucket;
            *bucket = ring;
        }
    }
    if (old != index->first_buckets)
        free(old);
}

void index_append(struct index *index, struct index_entry *entry, struct envelope key)
{
    struct index_entry **place = place_of(index, key);
    struct index_entry *first = *place;

    entry->key = key;
    if (first) {
        entry->next = first;
        entry->previous = first->previous;
        first->previous->next = entry;
        first->previous = entry;
        return;
    }

    entry->next = entry->previous = entry;
    entry->chain = NULL;
    *place = entry;
    if (unlikely(++index->keys > bucket_count(index) / 2))
        grow(index);
}

void index_remove(struct index *index, struct index_entry *entry)
{
    struct index_entry **place = place_of(index, entry->key);

    if (entry->next == entry) {
        *place = entry->chain;
        index->keys--;
        return;
    }

    entry->next->previous = entry->previous;
    entry->previous->next = entry->next;
    if (*place == entry) {
        entry->next->chain = entry->chain;
        *place = entry->next;
    }
}

struct index_entry *index_first(struct index *index, struct envelope key)
{
    return *place_of(index, key);
}

struct index_entry *index_next(const struct index *index, const struct index_entry *previous)
{
    struct index_entry **bucket = index->buckets;

    if (previous) {
        struct index_entry *chain = previous->next->chain;

        if (previous->next != *place_of(index, previous->key))
            return previous->next;
        if (chain)
            return chain;
        bucket = bucket_of(index, previous->key) + 1;
    }

    for (; bucket < index->buckets + bucket_count(index); bucket++)
        if (*bucket)
            return *bucket;
    return NULL;
}

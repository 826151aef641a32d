/* A hash table from envelopes to first-in, first-out queues. Every operation takes constant time,
 * and none can fail. Entries are members of the caller's structs. */
#ifndef KEEL_ENGINE_INDEX_H
#define KEEL_ENGINE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct envelope {
    uint64_t context;
    int32_t source; /* the sender's rank in the communicator */
    int32_t tag;
};

/* An envelope is read as two words. Reading one that has just been stored in halves would wait for
 * every earlier store, cache misses and all; so hot paths store envelopes with this. */
static inline void envelope_store(struct envelope *to, struct envelope envelope)
{
    uint64_t words[2];

    memcpy(words, &envelope, sizeof words);
    __asm__("" : "+r"(words[1]));
    memcpy(to, &words[0], sizeof words[0]);
    memcpy((char *)to + sizeof words[0], &words[1], sizeof words[1]);
}

struct index_entry {
    struct envelope key;
    struct index_entry *next; /* entries with one key form a ring */
    struct index_entry *previous;
    struct index_entry *chain; /* in the first of a ring: the bucket's next ring */
};

struct index {
    struct index_entry **buckets;
    unsigned shift; /* 64 less the bits of a bucket's number */
    size_t keys;
    struct index_entry *first_buckets[16];
};

#define EMPTY_INDEX(self)                                                                          \
    {                                                                                              \
        .buckets = (self).first_buckets, .shift = 60                                               \
    }

static inline bool envelope_equal(struct envelope one, struct envelope other)
{
    return one.context == other.context && one.source == other.source && one.tag == other.tag;
}

void index_append(struct index *index, struct index_entry *entry, struct envelope key);
void index_remove(struct index *index, struct index_entry *entry);

/* The oldest entry with this key, or NULL. */
struct index_entry *index_first(struct index *index, struct envelope key);

/* For a walk over all entries, which takes as long as the index is large: the one after
 * `previous`, or the first after NULL; NULL at the end. */
struct index_entry *index_next(const struct index *index, const struct index_entry *previous);

#endif

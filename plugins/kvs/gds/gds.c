/* One copy of each value per node, in the arena.
 *
 * Each rank has a list of its values, newest first, linked by offsets. An entry never changes once
 * it is linked, so there is no lock that a stopped process could hold. */
#include <keel/kvs.h>

#include <stdatomic.h>
#include <string.h>

struct entry {
    uint64_t next;
    uint32_t key_size; /* with its terminator */
    uint32_t value_size;
    char key_and_value[];
};

static const struct keel_arena *arena;
static _Atomic uint64_t *lists;

static bool open_store(const struct keel_arena *node_arena, int job_size, struct keel_error *error)
{
    uint64_t area = node_arena->area("kvs.gds", (size_t)job_size * sizeof *lists);

    if (!area)
        return keel_fail(error, "the node's shared memory has no room for the store \"gds\"");

    arena = node_arena;
    lists = keel_arena_at(arena, area);
    return true;
}

static bool put(int rank, const char *key, const void *value, size_t size)
{
    size_t key_size = strlen(key) + 1;
    uint64_t offset = arena->allocate(sizeof(struct entry) + key_size + size);

    if (!offset)
        return false;

    struct entry *entry = keel_arena_at(arena, offset);
    entry->key_size = (uint32_t)key_size;
    entry->value_size = (uint32_t)size;
    memcpy(entry->key_and_value, key, key_size);
    memcpy(entry->key_and_value + key_size, value, size);

    uint64_t first = atomic_load(&lists[rank]);
    do
        entry->next = first;
    while (!atomic_compare_exchange_weak(&lists[rank], &first, offset));
    return true;
}

static const void *get(int rank, const char *key, size_t *size)
{
    for (uint64_t offset = atomic_load(&lists[rank]); offset;) {
        const struct entry *entry = keel_arena_at(arena, offset);

        if (strcmp(entry->key_and_value, key) == 0) {
            *size = entry->value_size;
            return entry->key_and_value + entry->key_size;
        }
        offset = entry->next;
    }
    return NULL;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_store store = {sizeof store, true, open_store, put, get};
    static const struct keel_kvs kvs = {.size = sizeof kvs, .store = &store};
    static const struct keel_plugin plugin = {sizeof plugin, "kvs", "gds", &kvs};

    (void)host;
    return &plugin;
}

/* A private hash table of the values that this process has published or asked for. */
#include <keel/kvs.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* An entry is found by the bytes of its rank and key. */
struct name {
    int rank;
    char key[KEEL_KEY_LIMIT + 1];
};

struct entry {
    UT_hash_handle hh;
    size_t value_size;
    char name_and_value[];
};

static struct entry *entries;

/* Gives the number of bytes that count. */
static size_t make_name(struct name *name, int rank, const char *key)
{
    size_t length = strnlen(key, KEEL_KEY_LIMIT);

    *name = (struct name){.rank = rank};
    memcpy(name->key, key, length);
    return offsetof(struct name, key) + length;
}

static struct entry *find(int rank, const char *key)
{
    struct name name;
    size_t name_size = make_name(&name, rank, key);
    struct entry *entry;

    HASH_FIND(hh, entries, &name, name_size, entry);
    return entry;
}

static bool open_store(const struct keel_arena *arena, int job_size, struct keel_error *error)
{
    (void)arena;
    (void)job_size;
    (void)error;
    return true;
}

static bool put(int rank, const char *key, const void *value, size_t size)
{
    struct name name;
    size_t name_size = make_name(&name, rank, key);
    struct entry *older = find(rank, key);
    struct entry *entry = malloc(sizeof *entry + name_size + size);

    if (!entry)
        return false;
    entry->value_size = size;
    memcpy(entry->name_and_value, &name, name_size);
    memcpy(entry->name_and_value + name_size, value, size);

    HASH_ADD_KEYPTR(hh, entries, entry->name_and_value, name_size, entry);
    if (!entry->hh.tbl) {
        free(entry);
        return false;
    }

    if (older) {
        HASH_DEL(entries, older);
        free(older);
    }
    return true;
}

static const void *get(int rank, const char *key, size_t *size)
{
    const struct entry *entry = find(rank, key);

    if (!entry)
        return NULL;
    *size = entry->value_size;
    return entry->name_and_value + entry->hh.keylen;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_store store = {sizeof store, false, open_store, put, get};
    static const struct keel_kvs kvs = {.size = sizeof kvs, .store = &store};
    static const struct keel_plugin plugin = {sizeof plugin, "kvs", "hash", &kvs};

    (void)host;
    return &plugin;
}

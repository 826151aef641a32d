/* A store in private memory: each rank's values in a list, the newest first. */
#include <keel/kvs.h>

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

struct entry {
    SLIST_ENTRY(entry) link;
    char key[KEEL_KEY_LIMIT + 1];
    size_t size;
    char value[];
};

static SLIST_HEAD(, entry) * lists;

static bool open_store(const struct keel_arena *arena, int job_size, struct keel_error *error)
{
    (void)arena;
    lists = calloc((size_t)job_size, sizeof *lists);
    return lists || keel_fail(error, "out of memory for a job of %d ranks", job_size);
}

static bool put(int rank, const char *key, const void *value, size_t size)
{
    struct entry *entry = malloc(sizeof *entry + size);

    if (!entry)
        return false;

    snprintf(entry->key, sizeof entry->key, "%s", key);
    entry->size = size;
    memcpy(entry->value, value, size);
    SLIST_INSERT_HEAD(&lists[rank], entry, link);
    return true;
}

static const void *get(int rank, const char *key, size_t *size)
{
    const struct entry *entry;

    SLIST_FOREACH (entry, &lists[rank], link) {
        if (strcmp(entry->key, key) == 0) {
            *size = entry->size;
            return entry->value;
        }
    }
    return NULL;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_store store = {sizeof store, .is_shared = false, open_store, put, get};
    static const struct keel_kvs kvs = {sizeof kvs, .store = &store};
    static const struct keel_plugin plugin = {sizeof plugin, "kvs", "list", &kvs};

    (void)host;
    return &plugin;
}

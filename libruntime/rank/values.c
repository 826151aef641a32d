#include "rank/values.h"

#include <keel/core/log.h>
#include <keel/core/plugins.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* In a shared store, it says that all of a rank's values are there. Ranks may differ in stores. */
#define COMPLETE_KEY ""

enum progress {
    UNASKED,
    ASKED,
    MISSING,
    NO_ROOM,
};

/* A value that was asked for, and is not in the store. */
struct question {
    struct subject {
        int rank;
        char key[KEEL_KEY_LIMIT + 1];
    } subject;
    enum progress progress;
    UT_hash_handle hh;
};

static const struct keel_job *job;
static const struct keel_exchange *exchange;
static const struct keel_store *store;
static struct question *questions;

/* KEEL_RETRY means that the plugin is no store. */
static enum keel_result open_store(const struct keel_candidate *candidate, struct keel_error *error)
{
    const struct keel_kvs *kvs = keel_load_plugin(candidate, error);

    if (!kvs)
        return KEEL_FAILED;
    if (!kvs->store)
        return KEEL_RETRY;
    if (!kvs->store->open(job->arena, job->size, error))
        return KEEL_FAILED;

    keel_log("kvs", KEEL_LOG_DEBUG, "using the store \"%s\"", candidate->name);
    store = kvs->store;
    return KEEL_DONE;
}

static bool put_own(const char *key, const void *value, size_t size, struct keel_error *error)
{
    return store->put(job->rank, key, size > 0 ? value : "", size) ||
           keel_fail(error, "out of memory for the key-value store");
}

bool open_values(const struct keel_job *own_job, const struct keel_exchange *own_exchange,
                 struct keel_error *error)
{
    const struct keel_candidate *candidates;
    size_t count;

    job = own_job;
    exchange = own_exchange;
    if (!keel_select_plugins("kvs", &candidates, &count, error))
        return false;

    for (size_t index = 0; index < count; index++) {
        enum keel_result result = open_store(&candidates[index], error);

        if (result == KEEL_DONE)
            return put_own(COMPLETE_KEY, NULL, 0, error);
        if (result == KEEL_FAILED && candidates[index].requested)
            return false;
        if (result == KEEL_FAILED)
            keel_notice("%s", error->text);
    }
    return keel_fail(error, "no kvs plugin that stores values, such as \"gds\" or \"hash\", is "
                            "usable; check KEEL_KVS (see keel-info)");
}

static bool check_key(const char *key, struct keel_error *error)
{
    return (*key && strlen(key) <= KEEL_KEY_LIMIT) ||
           keel_fail(error, "the key \"%.40s\" does not have 1 to %d bytes", key, KEEL_KEY_LIMIT);
}

bool keel_job_publish(const char *key, const void *value, size_t size, struct keel_error *error)
{
    if (size > KEEL_VALUE_LIMIT)
        return keel_fail(error, "the value of \"%s\" has %zu bytes, but the limit is %d", key, size,
                         KEEL_VALUE_LIMIT);

    return check_key(key, error) && put_own(key, value, size, error) &&
           (!exchange || exchange->publish(key, value, size, error));
}

static struct subject subject_of(int rank, const char *key)
{
    struct subject subject = {.rank = rank};

    memcpy(subject.key, key, strnlen(key, KEEL_KEY_LIMIT));
    return subject;
}

static struct question *find_question(int rank, const char *key)
{
    struct subject subject = subject_of(rank, key);
    struct question *question;

    HASH_FIND(hh, questions, &subject, sizeof subject, question);
    return question;
}

static struct question *add_question(int rank, const char *key)
{
    struct question *question = calloc(1, sizeof *question);

    if (!question)
        return NULL;

    question->subject = subject_of(rank, key);
    HASH_ADD(hh, questions, subject, sizeof question->subject, question);
    if (question->hh.tbl)
        return question;
    free(question);
    return NULL;
}

void take_fetched_value(int rank, const char *key, const void *value, size_t size)
{
    struct question *question = find_question(rank, key);

    if (!question)
        return;

    if (value && store->put(rank, key, value, size)) {
        HASH_DEL(questions, question);
        free(question);
    } else {
        question->progress = value ? NO_ROOM : MISSING;
    }
}

void forget_missing_values(void)
{
    for (struct question *question = questions; question; question = question->hh.next)
        if (question->progress != ASKED)
            question->progress = UNASKED;
}

static enum keel_result look_further(int rank, const char *key, struct keel_error *error)
{
    struct question *question = find_question(rank, key);

    question = question ? question : add_question(rank, key);
    if (!question || question->progress == NO_ROOM) {
        keel_fail(error, "out of memory for the key-value store");
        return KEEL_FAILED;
    }

    if (question->progress == UNASKED) {
        keel_log("kvs", KEEL_LOG_DEBUG, "fetching \"%s\" of rank %d", key, rank);
        if (!exchange->fetch(rank, key, error))
            return KEEL_FAILED;
        question->progress = ASKED;
    }
    return question->progress == ASKED ? KEEL_RETRY : KEEL_DONE;
}

enum keel_result keel_job_lookup(int rank, const char *key, void *value, size_t *size,
                                 struct keel_error *error)
{
    if (rank < 0 || rank >= job->size) {
        keel_fail(error, "rank %d is not among the job's %d", rank, job->size);
        return KEEL_FAILED;
    }
    if (!check_key(key, error))
        return KEEL_FAILED;

    const void *stored = store->get(rank, key, size);
    if (stored) {
        memcpy(value, stored, *size);
        return KEEL_DONE;
    }

    bool complete = store->get(rank, COMPLETE_KEY, size);
    *size = 0;
    return complete ? KEEL_DONE : look_further(rank, key, error);
}

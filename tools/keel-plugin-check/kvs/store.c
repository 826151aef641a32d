/* Checks of a store. The runtime opens it, as in any job. */
#include "kvs/checks.h"

#include "together.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLES 300

static const struct keel_store *store;

static void begin(void)
{
    store = ((const struct keel_kvs *)load_plugin())->store;
    if (!store)
        exit(STATUS_IRRELEVANT);
    join_job();
}

/* The caller's copies of key and value end with the call. */
static void put(int rank, int number, int number_of_value)
{
    struct sample named = make_sample(rank, number);
    struct sample valued = make_sample(rank, number_of_value);

    doing("putting a value of %zu bytes", valued.size);
    const char *outer = enter("put");
    expect(store->put(rank, named.key, valued.value, valued.size),
           "put fails for a value of %zu bytes, under a key of %zu", valued.size,
           strlen(named.key));
    leave(outer);

    explicit_bzero(&named, sizeof named);
    explicit_bzero(&valued, sizeof valued);
}

static const void *get(int rank, int number, size_t *size)
{
    struct sample sample = make_sample(rank, number);

    doing("getting a value");
    const char *outer = enter("get");
    const void *value = store->get(rank, sample.key, size);
    leave(outer);
    return value;
}

static void verify(int rank, int number, int number_of_value)
{
    size_t size = 0;
    size_t other_size;
    const void *value = get(rank, number, &size);

    /* The value must outlast another get. */
    get(rank, number + 1, &other_size);
    verify_sample(rank, number_of_value, value, size);
}

/* A rank also puts what it has fetched of others, and several may put the same. */
void check_values(void)
{
    size_t size;

    begin();
    for (int rank = 0; rank < job->size; rank++)
        for (int number = 0; number < SAMPLES; number++)
            put(rank, number, number);

    for (int rank = 0; rank < job->size; rank++)
        for (int number = 0; number < SAMPLES; number++)
            verify(rank, number, number);
    expect(!get(job->rank, SAMPLES, &size), "get finds a key that was never put");
    meet(NULL);
}

void check_replacing(void)
{
    begin();
    for (int turn = 0; turn < 8; turn++) {
        put(job->rank, 9, turn % 5);
        verify(job->rank, 9, turn % 5);
    }
    meet(NULL);
}

void check_sharing(void)
{
    begin();
    if (!store->is_shared)
        skip("it is not shared");

    meet(NULL);
    for (int number = 0; number < SAMPLES; number++)
        put(job->rank, number, number);
    meet(NULL);

    for (int rank = 0; rank < job->size; rank++)
        if (keel_job_node_of(rank) == keel_job_node_of(job->rank))
            for (int number = 0; number < SAMPLES; number++)
                verify(rank, number, number);
    meet(NULL);
}

void check_serving(void)
{
    begin();

    struct sample own = make_sample(job->rank, 1);
    char *values = pool_values(own.value, own.size, NULL);

    for (int rank = 0; rank < job->size; rank++)
        verify_sample(rank, 1, values + (size_t)rank * own.size, own.size);
    free(values);
    meet(NULL);
}

#include "together.h"

#include "witness.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

const struct keel_job *job;

void join_job(void)
{
    struct keel_error error;

    doing("joining the job");
    job = keel_job_join(&error);
    expect(job, "%s", error.text);
    identify(job->rank, true);
}

static void *fence(void *is_over)
{
    struct keel_error error;

    expect(keel_job_fence(&error), "%s", error.text);
    *(atomic_bool *)is_over = true;
    return NULL;
}

void meet(void (*meanwhile)(void))
{
    atomic_bool is_over = false;
    pthread_t thread;

    doing(meanwhile ? "waiting for the other ranks"
                    : "waiting for the other ranks, and making no calls");
    expect(pthread_create(&thread, NULL, fence, &is_over) == 0, "cannot start a thread");

    while (meanwhile && !is_over)
        meanwhile();
    pthread_join(thread, NULL);
}

static void fetch(int rank, const char *key, void *to, size_t expected)
{
    char value[KEEL_VALUE_LIMIT];
    struct keel_error error;
    enum keel_result result;
    size_t size;

    while ((result = keel_job_lookup(rank, key, value, &size, &error)) == KEEL_RETRY) {
        poll(&(struct pollfd){.fd = keel_job_descriptor(), .events = POLLIN}, 1, -1);
        keel_job_progress();
    }

    expect(result == KEEL_DONE, "%s", error.text);
    expect(size == expected, "rank %d published %zu bytes, but %zu were found", rank, expected,
           size);
    memcpy(to, value, size);
}

void *pool_values(const void *own, size_t size, void (*meanwhile)(void))
{
    static unsigned meetings;
    char *values = allocate((size_t)job->size * size);
    struct keel_error error;
    char key[32];

    snprintf(key, sizeof key, "check.%u", meetings++);
    expect(keel_job_publish(key, own, size, &error), "%s", error.text);
    meet(meanwhile);

    for (int rank = 0; rank < job->size; rank++)
        fetch(rank, key, values + (size_t)rank * size, size);
    return values;
}

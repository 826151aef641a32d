/* Checks of an exchange, which stands in for Keel's runtime under the user's launcher. */
#include "kvs/checks.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SAMPLES 6
#define MEMBERSHIP_KEY "membership"

/* What all ranks must agree on. */
struct outlook {
    int64_t job_size;
    uint64_t digest_of_nodes;
};

static const struct keel_exchange *exchange;
static struct keel_membership membership = {.size = sizeof membership, .arena_file = -1};
static struct keel_error error;

static bool may_answer;
static struct question {
    int rank;
    const char *key; /* NULL once it is answered */
    bool is_found;
    size_t size;
    char value[KEEL_VALUE_LIMIT];
} question;

static void take_answer(int rank, const char *key, const void *value, size_t size)
{
    expect(may_answer, "it answers outside progress and fence");
    expect(question.key && rank == question.rank && strcmp(key, question.key) == 0,
           "it answers twice, or what was not asked");
    expect(!value || size <= KEEL_VALUE_LIMIT, "it answers with %zu bytes", size);

    question.key = NULL;
    question.is_found = value;
    question.size = size;
    if (value)
        memcpy(question.value, value, size);
}

static enum keel_result try_join(void)
{
    exchange = ((const struct keel_kvs *)load_plugin())->exchange;
    if (!exchange)
        exit(STATUS_IRRELEVANT);

    doing("joining the job");
    const char *outer = enter("join");
    enum keel_result result = exchange->join(&membership, take_answer, &error);
    leave(outer);
    return result;
}

static void begin(void)
{
    enum keel_result result = try_join();

    if (result != KEEL_DONE && !request.launcher)
        skip("name its launcher after --, as in: -- srun --mpi=pmix -n 3");
    expect(result != KEEL_RETRY, "join says that its launcher has not started this process");
    expect(result == KEEL_DONE, "join fails: %s", error.text);

    identify(membership.rank, false);
    expect(membership.rank >= 0 && membership.rank < membership.job_size,
           "the rank is not below the job's size, %d", membership.job_size);
}

static void publish(const char *key, const void *value, size_t size)
{
    doing("publishing %zu bytes, under a key of %zu", size, strlen(key));
    const char *outer = enter("publish");
    expect(exchange->publish(key, value, size, &error), "publish fails: %s", error.text);
    leave(outer);
}

static void fence(void)
{
    doing("waiting for the other ranks");
    const char *outer = enter("fence");
    may_answer = true;
    expect(exchange->fence(&error), "fence fails: %s", error.text);
    may_answer = false;
    leave(outer);
}

static void progress(void)
{
    const char *outer = enter("progress");

    may_answer = true;
    exchange->progress();
    may_answer = false;
    leave(outer);
}

/* The value, or NULL. Its size is the question's. */
static const void *fetch(int rank, const char *key)
{
    question = (struct question){.rank = rank, .key = key};

    doing("waiting for a value of rank %d", rank);
    const char *outer = enter("fetch");
    expect(exchange->fetch(rank, key, &error), "fetch fails: %s", error.text);
    leave(outer);

    while (question.key)
        if (poll(&(struct pollfd){.fd = exchange->descriptor(), .events = POLLIN}, 1, -1) > 0)
            progress();
    return question.is_found ? question.value : NULL;
}

static void finish(void)
{
    fence();

    doing("leaving the job");
    if (exchange->set_active)
        exchange->set_active(false);
    if (KEEL_HAS(exchange, leave))
        exchange->leave();
}

void check_stranger(void)
{
    expect(try_join() == KEEL_RETRY, "join does not give KEEL_RETRY%s%s", *error.text ? ": " : "",
           error.text);
}

static struct outlook own_outlook(void)
{
    struct outlook outlook = {.job_size = membership.job_size};

    expect(membership.node_of, "it leaves node_of NULL");

    for (int rank = 0; rank < membership.job_size; rank++) {
        int node = membership.node_of[rank];

        expect(node >= 0 && node < membership.job_size, "it puts rank %d on node %d", rank, node);
        outlook.digest_of_nodes = scramble(outlook.digest_of_nodes, (uint64_t)node);
    }
    return outlook;
}

void check_join(void)
{
    begin();

    struct outlook outlook = own_outlook();

    expect(membership.application >= 0, "the application's number is negative");
    publish(MEMBERSHIP_KEY, &outlook, sizeof outlook);
    fence();

    for (int rank = 0; rank < membership.job_size; rank++) {
        const void *other = rank == membership.rank ? &outlook : fetch(rank, MEMBERSHIP_KEY);

        expect(other, "nothing is found of rank %d; do two processes have one rank?", rank);
        expect(memcmp(other, &outlook, sizeof outlook) == 0,
               "rank %d has another job_size or node_of", rank);
    }
    finish();
}

static void publish_sample(int number)
{
    struct sample sample = make_sample(membership.rank, number);

    publish(sample.key, sample.value, sample.size);
    explicit_bzero(&sample, sizeof sample);
}

static void fetch_samples(int number)
{
    for (int rank = 0; rank < membership.job_size; rank++) {
        struct sample sample = make_sample(rank, number);

        if (rank != membership.rank) {
            const void *value = fetch(rank, sample.key);

            verify_sample(rank, number, value, question.size);
        }
    }
}

void check_fetch(void)
{
    begin();
    for (int number = 0; number < SAMPLES; number++)
        publish_sample(number);
    fence();

    for (int number = 0; number < SAMPLES; number++)
        fetch_samples(number);
    expect(!fetch((membership.rank + 1) % membership.job_size, "unpublished"),
           "it finds a key that was never published");

    doing("making progress with nothing to do");
    progress();
    finish();
}

/* In each round, another rank is late. */
void check_fence(void)
{
    begin();
    for (int number = SAMPLES; number < SAMPLES + 3; number++) {
        if (number % membership.job_size == membership.rank)
            usleep(30000);

        publish_sample(number);
        fence();
        fetch_samples(number);
    }
    finish();
}

/* Joins a job through libpmix.
 *
 * A fence collects the values on every node, since a server that fetches them on demand waits for a
 * key that was never published. So a fetch asks only this node's server, and is soon over. */
#include "tools.h"

#include <pmix.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

struct answer {
    int rank;
    char key[KEEL_KEY_LIMIT + 1];
    pmix_value_t *value; /* NULL if it was not published */
    STAILQ_ENTRY(answer) link;
};

static pmix_proc_t self;
static keel_answer *take_answer;
static STAILQ_HEAD(, answer) answers = STAILQ_HEAD_INITIALIZER(answers);
static int bell[2]; /* holds a byte while there are answers */

static bool check(pmix_status_t status, const char *call, struct keel_error *error)
{
    return status == PMIX_SUCCESS || keel_fail(error, "the launcher's PMIx server failed in %s: %s",
                                               call, PMIx_Error_string(status));
}

static pmix_info_t flag(const char *name)
{
    pmix_info_t info = {.value = {.type = PMIX_BOOL, .data.flag = true}};

    snprintf(info.key, sizeof info.key, "%s", name);
    return info;
}

static pmix_value_t *get(pmix_rank_t rank, const char *key)
{
    pmix_info_t immediate = flag(PMIX_IMMEDIATE);
    pmix_proc_t owner = self;
    pmix_value_t *value = NULL;

    owner.rank = rank;
    return PMIx_Get(&owner, key, &immediate, 1, &value) == PMIX_SUCCESS ? value : NULL;
}

static void release(pmix_value_t *value)
{
    if (value)
        PMIX_VALUE_RELEASE(value);
}

static int get_number(pmix_rank_t rank, const char *key, int otherwise)
{
    pmix_value_t *value = get(rank, key);
    int number = otherwise;

    if (value && value->type == PMIX_UINT32 && value->data.uint32 <= INT32_MAX)
        number = (int)value->data.uint32;
    release(value);
    return number;
}

/* Gives the rank's node, which is a new one if no lower rank has its host; or -1. */
static int find_node(int rank, pmix_value_t **hosts, int *count)
{
    pmix_value_t *host = get((pmix_rank_t)rank, PMIX_HOSTNAME);
    int node = *count - 1;

    if (!host || host->type != PMIX_STRING) {
        release(host);
        return -1;
    }

    while (node >= 0 && strcmp(hosts[node]->data.string, host->data.string) != 0)
        node--;
    if (node >= 0) {
        release(host);
        return node;
    }
    hosts[*count] = host;
    return (*count)++;
}

/* By name, since Slurm's server does not give PMIX_NODEID for the ranks of other nodes. */
static bool find_nodes(struct keel_membership *membership, struct keel_error *error)
{
    static int *node_of;
    int size = membership->job_size;
    pmix_value_t **hosts = calloc((size_t)size, sizeof(pmix_value_t *));
    int count = 0;
    int rank = 0;

    membership->node_of = node_of = calloc((size_t)size, sizeof *node_of);
    if (!hosts || !node_of) {
        free(hosts);
        return keel_fail(error, "out of memory");
    }

    while (rank < size && (node_of[rank] = find_node(rank, hosts, &count)) >= 0)
        rank++;

    while (count > 0)
        release(hosts[--count]);
    free(hosts);
    return rank == size ||
           keel_fail(error, "the launcher's PMIx server does not give the host of rank %d", rank);
}

static bool describe_job(struct keel_membership *membership, struct keel_error *error)
{
    int size = get_number(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, 0);
    int universe_size = get_number(PMIX_RANK_WILDCARD, PMIX_UNIV_SIZE, 0);

    if (self.rank >= (pmix_rank_t)size)
        return keel_fail(error, "the launcher's PMIx server does not give the job's size");

    membership->rank = (int)self.rank;
    membership->job_size = size;
    membership->universe_size = universe_size > size ? universe_size : size;
    membership->application = get_number(self.rank, PMIX_APPNUM, 0);
    return find_nodes(membership, error);
}

static enum keel_result join(struct keel_membership *membership, keel_answer *answer,
                             struct keel_error *error)
{
    if (!getenv("PMIX_NAMESPACE") || !getenv("PMIX_RANK"))
        return KEEL_RETRY;

    if (pipe2(bell, O_CLOEXEC | O_NONBLOCK) != 0) {
        keel_fail(error, "cannot make a pipe: %s", strerror(errno));
        return KEEL_FAILED;
    }

    take_answer = answer;
    return check(PMIx_Init(&self, NULL, 0), "PMIx_Init", error) && describe_job(membership, error)
               ? KEEL_DONE
               : KEEL_FAILED;
}

/* Keys that begin with "pmix" are the server's own. */
static void name_key(pmix_key_t name, const char *key)
{
    snprintf(name, sizeof(pmix_key_t), "keel.%s", key);
}

/* A leading byte keeps an empty value from being taken for none. */
static bool publish(const char *key, const void *value, size_t size, struct keel_error *error)
{
    char bytes[KEEL_VALUE_LIMIT + 1] = "";
    pmix_value_t object = {.type = PMIX_BYTE_OBJECT, .data.bo = {bytes, size + 1}};
    pmix_key_t name;

    if (size > 0)
        memcpy(bytes + 1, value, size);
    name_key(name, key);
    return check(PMIx_Put(PMIX_GLOBAL, name, &object), "PMIx_Put", error);
}

static bool fence(struct keel_error *error)
{
    pmix_info_t collect = flag(PMIX_COLLECT_DATA);

    return check(PMIx_Commit(), "PMIx_Commit", error) &&
           check(PMIx_Fence(NULL, 0, &collect, 1), "PMIx_Fence", error);
}

static bool fetch(int rank, const char *key, struct keel_error *error)
{
    pmix_key_t name;

    if (STAILQ_EMPTY(&answers) && write(bell[1], "", 1) < 0)
        return keel_fail(error, "cannot write to a pipe: %s", strerror(errno));

    struct answer *answer = calloc(1, sizeof *answer);
    if (!answer)
        return keel_fail(error, "out of memory");

    name_key(name, key);
    snprintf(answer->key, sizeof answer->key, "%s", key);
    answer->rank = rank;
    answer->value = get((pmix_rank_t)rank, name);
    STAILQ_INSERT_TAIL(&answers, answer, link);
    return true;
}

static int descriptor(void)
{
    return bell[0];
}

static void deliver(const struct answer *answer)
{
    const pmix_value_t *value = answer->value;

    if (value && value->type == PMIX_BYTE_OBJECT && value->data.bo.size - 1 <= KEEL_VALUE_LIMIT)
        take_answer(answer->rank, answer->key, value->data.bo.bytes + 1, value->data.bo.size - 1);
    else
        take_answer(answer->rank, answer->key, NULL, 0);
}

static void progress(void)
{
    char byte;

    if (read(bell[0], &byte, 1) < 0)
        return;

    for (struct answer *answer; (answer = STAILQ_FIRST(&answers));) {
        STAILQ_REMOVE_HEAD(&answers, link);
        deliver(answer);
        release(answer->value);
        free(answer);
    }
}

static bool abort_job(int status, const char *text)
{
    return PMIx_Abort(status, text, NULL, 0) == PMIX_SUCCESS;
}

static void leave(void)
{
    PMIx_Finalize(NULL, 0);
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_exchange exchange = {
        .size = sizeof exchange,
        .join = join,
        .publish = publish,
        .fence = fence,
        .fetch = fetch,
        .descriptor = descriptor,
        .progress = progress,
        .abort = abort_job,
        .leave = leave,
    };
    static const struct keel_kvs kvs = {
        .size = sizeof kvs, .exchange = &exchange, .tool_server = &tool_server};
    static const struct keel_plugin plugin = {sizeof plugin, "kvs", "pmix", &kvs};

    (void)host;
    return &plugin;
}

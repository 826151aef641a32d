/* Joins a job through PMI: version 2 under Slurm, and version 1 under Hydra and the rest. */
#include "session.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_SIZE = 64,
    SPACE_SIZE = 257,
};

/* The words in which the two versions differ. */
static const struct dialect {
    const char *put, *fence, *get, *get_attribute, *space;
} dialects[] = {
    [1] = {"put", "barrier_in", "get", "get", "kvsname"},
    [2] = {"kvs-put", "kvs-fence", "kvs-get", "info-getjobattr", "jobid"},
};

struct question {
    int rank;
    char key[KEEL_KEY_LIMIT + 1];
    STAILQ_ENTRY(question) link;
};

static const struct dialect *dialect;
static char space[SPACE_SIZE];
static int own_rank;
static keel_answer *take_answer;

/* The launcher has been asked for the next piece of the first one. */
static STAILQ_HEAD(, question) questions = STAILQ_HEAD_INITIALIZER(questions);
static struct value arriving;

static int number_in(const char *text, int otherwise)
{
    char *end;
    long number = text ? strtol(text, &end, 10) : -1;

    return number >= 0 && number <= INT_MAX && end > text && !*end ? (int)number : otherwise;
}

static bool await_reply(bool is_sent, const char *what, struct keel_error *error)
{
    if (!is_sent || receive_reply(true) != KEEL_DONE)
        return keel_fail(error, "the launcher's PMI server gave no answer to \"%s\"", what);
    return reply_is_good() || keel_fail(error, "the launcher's PMI server refused \"%s\"", what);
}

static bool ask(const char *command, struct keel_error *error)
{
    return await_reply(send_request("cmd=%s", command), command, error);
}

static int number_in_reply(const char *name, int otherwise)
{
    char text[16];

    return reply_field(name, text, sizeof text) ? number_in(text, otherwise) : otherwise;
}

static bool greet_in_first_version(struct keel_membership *membership, struct keel_error *error)
{
    if (!ask("get_my_kvsname", error))
        return false;
    if (!reply_field("kvsname", space, sizeof space))
        return keel_fail(error, "the launcher's PMI server gave the job no name");

    if (!ask("get_appnum", error))
        return false;
    membership->application = number_in_reply("appnum", 0);

    if (!ask("get_universe_size", error))
        return false;
    membership->universe_size = number_in_reply("size", 0);
    return true;
}

static bool greet_in_second_version(struct keel_membership *membership, struct keel_error *error)
{
    snprintf(space, sizeof space, "%s", getenv("PMI_JOBID"));
    if (!await_reply(
            send_request("cmd=fullinit pmijobid=%s pmirank=%d threaded=FALSE", space, own_rank),
            "fullinit", error))
        return false;

    membership->application = number_in_reply("appnum", 0);
    return true;
}

/* Both versions begin in the syntax of the first. */
static bool greet(struct keel_membership *membership, struct keel_error *error)
{
    int version = getenv("PMI_JOBID") && !getenv("MPI_LOCALNRANKS") ? 2 : 1;

    session.version = 1;
    if (!await_reply(
            send_request("cmd=init pmi_version=%d pmi_subversion=%d", version, 2 - version), "init",
            error))
        return false;

    session.version = version;
    dialect = &dialects[version];
    return version == 1 ? greet_in_first_version(membership, error)
                        : greet_in_second_version(membership, error);
}

static bool find_nodes(struct keel_membership *membership, struct keel_error *error)
{
    static char mapping[MESSAGE_LIMIT];
    static int *node_of;

    membership->node_of = node_of = calloc((size_t)membership->job_size, sizeof *node_of);
    if (!node_of)
        return keel_fail(error, "out of memory");

    if (!send_request("cmd=%s %s=%s key=PMI_process_mapping", dialect->get_attribute,
                      dialect->space, space) ||
        receive_reply(true) != KEEL_DONE)
        return await_reply(false, "PMI_process_mapping", error);

    /* A launcher that cannot say where the ranks are leaves each on a node of its own. */
    if (!reply_is_good() || !reply_field("value", mapping, sizeof mapping) ||
        !parse_mapping(mapping, node_of, membership->job_size))
        for (int rank = 0; rank < membership->job_size; rank++)
            node_of[rank] = rank;
    return true;
}

static enum keel_result join(struct keel_membership *membership, keel_answer *answer,
                             struct keel_error *error)
{
    int size = number_in(getenv("PMI_SIZE"), 0);
    struct stat status;

    session.socket = number_in(getenv("PMI_FD"), -1);
    own_rank = number_in(getenv("PMI_RANK"), size);
    if (session.socket < 0 || own_rank >= size || size > JOB_LIMIT)
        return KEEL_RETRY;

    if (fstat(session.socket, &status) != 0 || !S_ISSOCK(status.st_mode)) {
        keel_fail(error, "the launcher's socket, PMI_FD, is not open; has a wrapper closed it?");
        return KEEL_FAILED;
    }
    fcntl(session.socket, F_SETFD, FD_CLOEXEC);

    take_answer = answer;
    membership->rank = own_rank;
    membership->job_size = size;
    if (!greet(membership, error) || !find_nodes(membership, error))
        return KEEL_FAILED;

    if (membership->universe_size < size)
        membership->universe_size = size;
    return KEEL_DONE;
}

/* Launchers take short keys of plain characters, so ours stand there as their FNV-1a hashes. */
static void name_piece(char name[NAME_SIZE], int rank, const char *key, size_t offset)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * UINT64_C(0x100000001b3);
    snprintf(name, NAME_SIZE, "keel-%d-%016" PRIx64 "-%zu", rank, hash, offset / PIECE_SIZE);
}

static bool request_piece(void)
{
    const struct question *question = STAILQ_FIRST(&questions);
    char name[NAME_SIZE];

    name_piece(name, question->rank, question->key, arriving.size);
    return send_request("cmd=%s %s=%s%s key=%s", dialect->get, dialect->space, space,
                        session.version == 2 ? " srcid=-1" : "", name);
}

static void take_piece(void)
{
    struct question *question = STAILQ_FIRST(&questions);
    char text[PIECE_TEXT_SIZE];
    enum keel_result result = reply_is_good() && reply_field("value", text, sizeof text)
                                  ? parse_piece(text, &arriving)
                                  : KEEL_FAILED;

    if (result == KEEL_PENDING)
        return;

    STAILQ_REMOVE_HEAD(&questions, link);
    take_answer(question->rank, question->key, result == KEEL_DONE ? arriving.bytes : NULL,
                arriving.size);
    arriving.size = 0;
    free(question);
}

/* Fails if the launcher is gone. */
static bool hear_answers(bool waits)
{
    while (!waits || !STAILQ_EMPTY(&questions)) {
        enum keel_result result = receive_reply(waits);

        if (result != KEEL_DONE)
            return result == KEEL_RETRY;
        if (STAILQ_EMPTY(&questions))
            continue;

        take_piece();
        if (!STAILQ_EMPTY(&questions) && !request_piece())
            return false;
    }
    return true;
}

static bool publish(const char *key, const void *value, size_t size, struct keel_error *error)
{
    size_t offset = 0;

    do {
        char name[NAME_SIZE];
        char text[PIECE_TEXT_SIZE];

        name_piece(name, own_rank, key, offset);
        format_piece(text, size > 0 ? (const unsigned char *)value + offset : NULL, size - offset);
        if (!await_reply(hear_answers(true) &&
                             send_request("cmd=%s %s=%s key=%s value=%s", dialect->put,
                                          dialect->space, space, name, text),
                         dialect->put, error))
            return false;
        offset += PIECE_SIZE;
    } while (offset < size);
    return true;
}

static bool fence(struct keel_error *error)
{
    return await_reply(hear_answers(true) && send_request("cmd=%s", dialect->fence), dialect->fence,
                       error);
}

static bool fetch(int rank, const char *key, struct keel_error *error)
{
    struct question *question = calloc(1, sizeof *question);
    bool is_first = STAILQ_EMPTY(&questions);

    if (!question)
        return keel_fail(error, "out of memory");

    question->rank = rank;
    snprintf(question->key, sizeof question->key, "%s", key);
    STAILQ_INSERT_TAIL(&questions, question, link);
    return !is_first || request_piece() || await_reply(false, dialect->get, error);
}

static int descriptor(void)
{
    return session.socket;
}

static void progress(void)
{
    /* Nobody is left to read a message. */
    if (!hear_answers(false))
        _exit(EXIT_FAILURE);
}

static bool abort_job(int status, const char *text)
{
    (void)text;
    return session.version == 1 ? send_request("cmd=abort exitcode=%d", status)
                                : send_request("cmd=abort isworld=TRUE msg=status-%d", status);
}

/* The store may be gone by now, so an answer that is still due is only skipped. */
static void leave(void)
{
    if (!STAILQ_EMPTY(&questions) && receive_reply(true) != KEEL_DONE)
        return;
    if (send_request("cmd=finalize"))
        receive_reply(true);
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
    static const struct keel_kvs kvs = {.size = sizeof kvs, .exchange = &exchange};
    static const struct keel_plugin plugin = {sizeof plugin, "kvs", "pmi", &kvs};

    (void)host;
    return &plugin;
}

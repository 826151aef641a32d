#include "rank/link.h"

#include "common/arena_file.h"
#include "common/local_socket.h"
#include "common/state_wire.h"
#include "common/wireup.h"

#include <keel/os/cpus.h>
#include <keel/os/process.h>

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct connection {
    int socket;
    int passed_file;
    struct buffer sending;
    struct buffer received;
};

static struct connection joined = {.socket = -1, .passed_file = -1};
static keel_answer *take_answer;
static enum keel_crowding crowding;
static bool is_helper;
static int job_size;
static keel_witness *testify;

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value ? value : "";
}

static int own_rank(void)
{
    return (int)strtol(variable("KEEL_JOB_RANK"), NULL, 10);
}

/* An MPI program that a rank starts before its own MPI_Init must not take the rank's place. With
 * LD_PRELOAD, as for a profiler, even a wrapper's shell may have this library, so it tells nothing.
 */
__attribute__((constructor)) static void claim_rank(void)
{
    char own[16];

    if (!*variable("KEEL_JOB"))
        return;

    snprintf(own, sizeof own, "%d", (int)getpid());
    if (*variable(OWNER_VARIABLE))
        is_helper = strcmp(variable(OWNER_VARIABLE), own) != 0;
    else if (!*variable("LD_PRELOAD"))
        setenv(OWNER_VARIABLE, own, 1);
}

static bool dial(struct connection *connection)
{
    char name[65];

    snprintf(name, sizeof name, "%s", variable("KEEL_JOB"));
    connection->socket = connect_locally(name);
    return connection->socket >= 0;
}

static void hang_up(struct connection *connection)
{
    if (connection->socket >= 0)
        close(connection->socket);
    connection->socket = -1;
    buffer_free(&connection->sending);
    buffer_free(&connection->received);
}

static size_t begin_greeting(struct buffer *buffer, int type)
{
    size_t begun = begin_message(buffer, type);

    put_text(buffer, variable("KEEL_JOB_TOKEN"));
    put_number(buffer, WIREUP_VERSION);
    put_number(buffer, own_rank());
    put_number(buffer, getpid());
    return begun;
}

/* The daemon always reads, so this does not wait for long. */
static bool send_all(struct connection *connection)
{
    struct buffer *sending = &connection->sending;

    if (sending->broken)
        return false;

    while (sending->size > 0) {
        ssize_t sent = send(connection->socket, buffer_data(sending), sending->size, MSG_NOSIGNAL);

        if (sent < 0 && errno != EINTR)
            return false;
        if (sent > 0)
            buffer_drop(sending, (size_t)sent);
    }
    return true;
}

static enum keel_result receive_some(struct connection *connection, int flags)
{
    char data[4096];
    ssize_t size =
        receive_with_file(connection->socket, data, sizeof data, flags, &connection->passed_file);

    if (size < 0 && (errno == EINTR || errno == EAGAIN))
        return KEEL_RETRY;
    if (size <= 0) {
        errno = size == 0 ? ECONNRESET : errno;
        return KEEL_FAILED;
    }

    buffer_add(&connection->received, data, (size_t)size);
    return connection->received.broken ? KEEL_FAILED : KEEL_DONE;
}

static bool await_message(struct connection *connection, struct message *message)
{
    for (;;) {
        enum arrival arrival = take_message(&connection->received, REPLY_LIMIT, message);

        if (arrival != MESSAGE_PARTIAL)
            return arrival == MESSAGE_WHOLE;
        if (receive_some(connection, 0) == KEEL_FAILED)
            return false;
    }
}

static bool lost(struct keel_error *error)
{
    return keel_fail(error, "lost the connection to the job's daemon: %s", strerror(errno));
}

static bool read_welcome(struct message *message, struct keel_membership *membership,
                         struct keel_error *error)
{
    static int *node_of;
    uint64_t high = (uint32_t)take_number(message, INT32_MIN, INT32_MAX);
    uint64_t low = (uint32_t)take_number(message, INT32_MIN, INT32_MAX);

    membership->job = high << 32 | low;
    take_exactly(message, membership->secret, sizeof membership->secret);
    membership->rank = own_rank();
    membership->job_size = take_number(message, membership->rank + 1, RANK_LIMIT);
    job_size = membership->job_size;
    membership->application = take_number(message, 0, RANK_LIMIT);
    membership->universe_size = take_number(message, 1, INT32_MAX);
    membership->arena_file = above_standard_streams(joined.passed_file);

    membership->node_of = node_of = calloc((size_t)membership->job_size, sizeof *node_of);
    if (!node_of)
        return keel_fail(error, "out of memory");
    for (int rank = 0; rank < membership->job_size; rank++)
        node_of[rank] = take_number(message, 0, membership->job_size - 1);

    if (message->type != WIREUP_WELCOME || message->malformed)
        return keel_fail(error, "the job's daemon gave an answer that makes no sense");
    if (membership->arena_file < 0)
        return keel_fail(error, "no descriptor is left for the node's shared memory (ulimit -n)");
    return true;
}

static bool ask_to_join(struct message *reply)
{
    struct keel_cpus allowed;
    size_t begun = begin_greeting(&joined.sending, is_helper ? WIREUP_HELPER : WIREUP_JOIN);

    keel_os_allowed_cpus(&allowed);
    put_number(&joined.sending, keel_os_current_cpu());
    put_bytes(&joined.sending, allowed.bits, ((size_t)allowed.end + 7) / 8);
    end_message(&joined.sending, begun);

    return dial(&joined) && send_all(&joined) && await_message(&joined, reply);
}

static enum keel_result join(struct keel_membership *membership, keel_answer *answer,
                             struct keel_error *error)
{
    struct message reply;

    if (!*variable("KEEL_JOB"))
        return KEEL_RETRY;

    if (!ask_to_join(&reply)) {
        keel_fail(error,
                  "cannot join the job that KEEL_JOB names: %s. It has ended, or this process has "
                  "another user, token or network namespace; unset KEEL_JOB to run alone",
                  strerror(errno));
        hang_up(&joined);
        return KEEL_FAILED;
    }
    if (reply.type == WIREUP_STRANGER) {
        hang_up(&joined);
        return KEEL_RETRY;
    }

    take_answer = answer;
    keel_os_let_peer_trace(joined.socket);
    return read_welcome(&reply, membership, error) ? KEEL_DONE : KEEL_FAILED;
}

/* The value leaves with the fence, in the same write. */
static bool publish(const char *key, const void *value, size_t size, struct keel_error *error)
{
    size_t begun = begin_message(&joined.sending, WIREUP_PUBLISH);

    put_text(&joined.sending, key);
    put_bytes(&joined.sending, value, size);
    end_message(&joined.sending, begun);
    return !joined.sending.broken || keel_fail(error, "out of memory");
}

static void read_value(struct message *message)
{
    size_t size;
    int rank = take_number(message, 0, RANK_LIMIT);
    const char *key = take_text(message, KEEL_KEY_LIMIT);
    bool published = take_number(message, 0, 1);
    const void *value = take_bytes(message, KEEL_VALUE_LIMIT, &size);

    if (message->type == WIREUP_VALUE && !message->malformed)
        take_answer(rank, key, published ? value : NULL, size);
}

static void answer_question(struct message *message)
{
    struct keel_question question;
    struct keel_state state = {0};
    int serial = take_number(message, 0, INT32_MAX);

    take_question(message, &question, job_size);
    if (message->malformed)
        return;
    testify(&question, &state);

    size_t begun = begin_message(&joined.sending, WIREUP_ANSWER);
    put_number(&joined.sending, serial);
    put_state(&joined.sending, &state, job_size);
    end_message(&joined.sending, begun);
    send_all(&joined);
}

static void read_received(bool may_answer)
{
    struct message message;

    while (take_message(&joined.received, REPLY_LIMIT, &message) == MESSAGE_WHOLE) {
        if (message.type == WIREUP_QUESTION && may_answer)
            answer_question(&message);
        else
            read_value(&message);
    }
}

static bool fence(struct keel_error *error)
{
    struct message message;

    end_message(&joined.sending, begin_message(&joined.sending, WIREUP_FENCE));
    if (!send_all(&joined))
        return lost(error);

    for (;;) {
        if (!await_message(&joined, &message))
            return lost(error);
        if (message.type == WIREUP_RELEASE)
            break;
        read_value(&message);
    }

    /* Only now, since the kernel may move a process each time that it wakes. */
    crowding = (enum keel_crowding)take_number(&message, KEEL_UNCROWDED, KEEL_SHORT_OF_QUOTA);
    int cpu = take_number(&message, -1, KEEL_CPU_LIMIT - 1);
    if (cpu >= 0)
        keel_os_move_to_cpu(cpu);

    read_received(false);
    return true;
}

static bool fetch(int rank, const char *key, struct keel_error *error)
{
    size_t begun = begin_message(&joined.sending, WIREUP_FETCH);

    put_number(&joined.sending, rank);
    put_text(&joined.sending, key);
    end_message(&joined.sending, begun);
    return send_all(&joined) || lost(error);
}

static int descriptor(void)
{
    return joined.socket;
}

static void progress(void)
{
    enum keel_result result;

    while ((result = receive_some(&joined, MSG_DONTWAIT)) == KEEL_DONE)
        read_received(testify);

    /* Nobody is left to read a message. */
    if (result == KEEL_FAILED)
        _exit(EXIT_FAILURE);
}

static void set_active(bool active)
{
    size_t begun = begin_message(&joined.sending, WIREUP_ACTIVE);

    put_number(&joined.sending, active);
    end_message(&joined.sending, begun);
    send_all(&joined);
}

/* Waits for the reply, so that the daemon hears this before it sees the process exit. */
static bool tell(int type, int status, const char *text)
{
    struct connection connection = {.socket = -1, .passed_file = -1};
    struct message reply;
    char shortened[TEXT_LIMIT + 1];

    if (!*variable("KEEL_JOB"))
        return false;

    size_t begun = begin_greeting(&connection.sending, type);
    snprintf(shortened, sizeof shortened, "%s", text);
    put_number(&connection.sending, status);
    put_text(&connection.sending, shortened);
    end_message(&connection.sending, begun);

    bool heard = dial(&connection) && send_all(&connection) && await_message(&connection, &reply) &&
                 reply.type == WIREUP_HEARD;
    hang_up(&connection);
    return heard;
}

static bool notice(const char *text)
{
    return tell(WIREUP_NOTICE, 0, text);
}

static bool abort_job(int status, const char *text)
{
    return tell(WIREUP_ABORT, status, text);
}

const struct keel_exchange daemon_exchange = {
    .size = sizeof daemon_exchange,
    .join = join,
    .publish = publish,
    .fence = fence,
    .fetch = fetch,
    .descriptor = descriptor,
    .progress = progress,
    .set_active = set_active,
    .notice = notice,
    .abort = abort_job,
};

void keel_job_set_witness(keel_witness *witness)
{
    testify = witness;
}

enum keel_crowding link_crowding(void)
{
    return crowding;
}

void disown_link(void)
{
    if (joined.socket >= 0)
        close(joined.socket);
    joined.socket = -1;
}

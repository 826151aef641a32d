#include "daemon/server.h"

#include "common/local_socket.h"
#include "common/wireup.h"
#include "daemon/questions.h"
#include "daemon/ranks.h"
#include "daemon/world.h"

#include <keel/os/address.h>

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct client {
    struct channel channel;
    bool has_greeted;

    pid_t process;
    struct rank *rank; /* once it has joined */
};

static char address_name[32];
static char token[TOKEN_LENGTH + 1];
static struct event *listener;

const char *server_address(void)
{
    return address_name;
}

const char *server_token(void)
{
    return token;
}

void drain_client(struct rank *rank)
{
    if (rank->client)
        drain_channel(&rank->client->channel);
}

static bool on_join(struct client *client, struct rank *rank, struct message *message)
{
    if (rank->is_active)
        report_loss(rank);

    if (!join_world(rank, &client->channel, message))
        return false;

    client->rank = rank;
    rank->client = client;
    note_join(rank, client->process);
    return true;
}

static bool on_text(struct client *client, struct rank *rank, struct message *message)
{
    int status = take_number(message, 0, 255);
    const char *text = take_text(message, TEXT_LIMIT);

    if (message->malformed)
        return false;

    if (message->type == WIREUP_ABORT)
        report_failure(FAILURE_ABORT, rank, status, "%s", text);
    else
        report_notice(text);
    send_empty(&client->channel, WIREUP_HEARD);
    return true;
}

static bool on_greeting(struct client *client, struct message *message)
{
    if (strcmp(take_text(message, TOKEN_LENGTH), token) != 0)
        return false;

    if (take_number(message, 0, INT32_MAX) != WIREUP_VERSION) {
        report_failure(FAILURE_FATAL, NULL, EXIT_FAILURE,
                       "a rank on %s uses a version of Keel that this mpiexec cannot start",
                       node.host);
        return false;
    }

    struct rank *rank = find_rank(take_number(message, 0, RANK_LIMIT));
    client->process = take_number(message, 1, INT32_MAX);
    client->has_greeted = true;
    if (!rank || message->malformed)
        return false;

    /* If the rank's process is still there, this one is its child, as from system(). */
    drain_client(rank);
    rank->had_helper |= message->type == WIREUP_HELPER;
    if (message->type == WIREUP_HELPER ||
        (rank->client &&
         (message->type == WIREUP_JOIN || rank->joined_process != client->process))) {
        send_empty(&client->channel, WIREUP_STRANGER);
        return true;
    }

    if (message->type == WIREUP_JOIN)
        return on_join(client, rank, message);
    return (message->type == WIREUP_NOTICE || message->type == WIREUP_ABORT) &&
           on_text(client, rank, message);
}

static bool on_message(void *context, struct message *message)
{
    struct client *client = context;

    if (client->rank && message->type == WIREUP_ANSWER)
        return pass_on_answer(client->rank, message);
    if (client->rank)
        return serve_member(client->rank->member, message);
    return !client->has_greeted && on_greeting(client, message);
}

static void on_close(void *context)
{
    struct client *client = context;

    if (client->rank) {
        client->rank->client = NULL;
        if (client->rank->is_active)
            note_loss(client->rank);
        leave_world(client->rank->member);
    }
    free_channel(&client->channel);
    free(client);
}

static void on_connection(int descriptor, short what, void *context)
{
    int connection = accept_own_user(descriptor);

    (void)what;
    (void)context;
    if (connection < 0 && (errno == EMFILE || errno == ENFILE)) {
        report_failure(FAILURE_FATAL, NULL, EXIT_FAILURE,
                       "the daemon on %s has run out of descriptors (ulimit -Hn)", node.host);
        event_del(listener);
    }
    if (connection < 0)
        return;

    struct client *client = need(calloc(1, sizeof *client));
    client->channel = (struct channel){
        .input = connection,
        .output = connection,
        .limit = REQUEST_LIMIT,
        .context = client,
        .on_message = on_message,
        .on_close = on_close,
    };
    open_channel(&client->channel);
}

bool open_server(struct keel_error *error)
{
    uint64_t random[3];

    if (getentropy(random, sizeof random) != 0)
        return keel_fail(error, "cannot get random bytes: %s", strerror(errno));
    snprintf(address_name, sizeof address_name, "keel-job-%016" PRIx64, random[0]);
    snprintf(token, sizeof token, "%016" PRIx64 "%016" PRIx64, random[1], random[2]);

    int server = listen_locally(address_name, NODE_RANK_LIMIT);
    if (server < 0 || evutil_make_socket_nonblocking(server) != 0)
        return keel_fail(error, "cannot open a local socket on %s: %s", node.host, strerror(errno));

    size_t begun = begin_message(&node.upstream.sending, STREAM_ADDRESS);
    put_text(&node.upstream.sending, address_name);
    send_message(&node.upstream, begun);

    listener = new_watch(server, EV_READ, on_connection, NULL);
    event_add(listener, NULL);
    return true;
}

void close_server(void)
{
    if (listener)
        keel_os_forget_address(address_name);
}

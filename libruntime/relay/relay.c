#include "relay/relay.h"

#include "daemon/daemon.h"
#include "launch/protocol.h"
#include "launch/tree.h"

#include <keel/core/log.h>
#include <keel/core/settings.h>
#include <keel/os/process.h>

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static struct channel upstream;
static struct pulse pulse;
static struct event *beat_timer;
static struct keel_stream own_daemon;
static struct tree tree;

static bool pass_up(int node, struct message *message)
{
    struct message failure = *message;

    /* Should mpiexec be out of reach by now, this host must not wait for its verdict for ever. */
    if (message->type == STREAM_LOST ||
        (message->type == STREAM_FAILURE && take_number(&failure, 0, FAILURE_LATE) != FAILURE_LATE))
        tree.is_ending = true;

    size_t begun = begin_envelope(&upstream.sending, STREAM_FROM, node, message->type);
    buffer_add(&upstream.sending, message->rest, message->size);
    send_message(&upstream, begun);
    return true;
}

static void stop_if_finished(void)
{
    if (tree.is_dismissed && tree.living_count == 0)
        stop_loop();
}

static void on_beat(int descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    (void)context;

    if (!upstream.is_open)
        return;
    if (beat(&pulse, &upstream, tree.is_ending))
        start_timer(beat_timer, beat_milliseconds(tree.place.outage_milliseconds));
    else
        close_channel(&upstream);
}

static bool start_hosts_below(struct keel_error *error)
{
    if (!keel_core_start((const char *const *)tree.place.settings.items, error))
        return false;

    keel_log_identify(tree.place.hosts[0].name);
    return grow_tree(&tree, error);
}

static bool on_place(struct message *message)
{
    struct place *place = &tree.place;
    struct keel_error error;

    if (!take_place(message, place))
        return false;

    graft_daemon(&tree, own_daemon);
    if (place->end > place->node + 1 && !start_hosts_below(&error)) {
        char *text = format_text("on %s: %s", place->hosts[0].name, error.text);

        report_lost_nodes(&tree, place->node + 1, place->end, EXIT_FAILURE, text);
        free(text);
    }
    open_tree(&tree);

    beat_timer = new_timer(on_beat, NULL);
    start_timer(beat_timer, 0);
    return true;
}

static bool on_message(void *context, struct message *message)
{
    (void)context;

    if (!tree.branches)
        return message->type == STREAM_PLACE && on_place(message);
    if (message->type == STREAM_TO)
        return route(&tree, message);

    if (message->type != STREAM_PULSE)
        broadcast_message(&tree, message);
    stop_if_finished();
    return true;
}

static void on_close(void *context)
{
    (void)context;
    broadcast_number(&tree, STREAM_DISMISS, 0);
    stop_if_finished();
}

/* No plugin does this, since the settings that choose one have not arrived. */
static bool fork_daemon(void)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;

    own_daemon = (struct keel_stream){.from_daemon = ends[0], .to_daemon = ends[0]};
    own_daemon.process = fork();
    if (own_daemon.process == 0) {
        close(ends[0]);
        _exit(serve_launcher(ends[1], ends[1]));
    }
    close(ends[1]);
    return own_daemon.process > 0;
}

int run_relay(void)
{
    guard_descendants();
    if (!fork_daemon()) {
        perror("keel-relay: cannot start a process");
        return EXIT_FAILURE;
    }
    keel_os_name_process("keel-relay");
    signal(SIGPIPE, SIG_IGN);
    find_login_ports(&pulse);

    open_loop(true);
    tree = (struct tree){.upstream = &upstream, .on_message = pass_up, .on_bare = stop_if_finished};
    upstream = (struct channel){
        .input = STDIN_FILENO,
        .output = STDOUT_FILENO,
        .limit = STREAM_MESSAGE_LIMIT,
        .on_message = on_message,
        .on_close = on_close,
    };
    open_channel(&upstream);
    buffer_add(&upstream.sending, STREAM_MARKER, strlen(STREAM_MARKER));
    send_pulse(&pulse, &upstream);
    run_loop();

    if (!tree.branches) {
        close(own_daemon.to_daemon);
        waitpid(own_daemon.process, NULL, 0);
    }
    if (upstream.misbehaved)
        fputs("keel-relay: mpiexec sent a message that is too long or makes no sense\n", stderr);
    return upstream.misbehaved ? EXIT_FAILURE : EXIT_SUCCESS;
}

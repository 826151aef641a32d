#include "head/head.h"

#include "common/wireup.h"
#include "head/input.h"
#include "head/nodes.h"
#include "head/sink.h"
#include "launch/protocol.h"

#include <keel/core/settings.h>
#include <keel/os/address.h>
#include <keel/os/process.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    TIMEOUT_STATUS = 124,

    /* When told to end, mpiexec waits this long past the grace period for daemons and readers. */
    PATIENCE_MILLISECONDS = 2000,
};

static struct launch *launch;
static struct node *nodes;
static int open_nodes;
static pid_t *processes; /* of the ranks that run, else 0 */
static int running_ranks;
static int input_receipts_due;

static int exit_status;
static bool has_status;
static bool is_ending;
static struct event *patience; /* set once the user or the clock has asked for the end */

static void tell_all(int type, int number)
{
    for (int index = 0; index < launch->host_count; index++)
        send_number(&nodes[index].channel, type, number);
}

static void decide_status(int status)
{
    if (!has_status)
        exit_status = status;
    has_status = true;
}

static void end_job(int status, int signal_number)
{
    decide_status(status);
    if (!is_ending)
        tell_all(STREAM_END, signal_number);
    is_ending = true;
}

static void announce_end(const char *cause, int culprit)
{
    int others = running_ranks - (culprit >= 0 && processes[culprit]);
    const char *which = culprit >= 0 ? "the other " : "";

    if (others == 0)
        say("mpiexec", "%s", cause);
    else if (others == 1)
        say("mpiexec", "%s; ending %srank", cause, culprit >= 0 ? which : "1 ");
    else
        say("mpiexec", "%s; ending %s%d ranks", cause, which, others);
}

/* Returns credit while the readers keep up, and stops when there is nothing left to do. */
static void move_on(void)
{
    for (struct node *node = nodes; node < nodes + launch->host_count; node++) {
        if (node->credit_due >= OUTPUT_WINDOW / 4 && unwritten_bytes() < OUTPUT_WINDOW) {
            send_number(&node->channel, STREAM_CREDIT, (int32_t)node->credit_due);
            node->credit_due = 0;
        }
    }

    if (open_nodes == 0 && unwritten_bytes() == 0)
        stop_loop();
}

static void on_sink_failure(const char *name, int cause)
{
    /* A reader that has seen enough, such as head, is nothing to remark on. */
    if (cause != EPIPE)
        say("mpiexec", "cannot write to %s: %s", name, strerror(cause));
    end_job(cause == EPIPE ? 128 + SIGPIPE : EXIT_FAILURE, SIGTERM);
}

static void forward_input(const char *data, size_t size)
{
    const struct plan *plan = &launch->plan;

    for (int index = 0; index < launch->host_count; index++) {
        struct node *node = &nodes[index];

        if (plan->stdin_rank != STDIN_ALL && plan->node_of[plan->stdin_rank] != index)
            continue;

        size_t begun = begin_message(&node->channel.sending, STREAM_INPUT);
        put_bytes(&node->channel.sending, data, size);
        send_message(&node->channel, begun);

        node->owes_input_receipt = size > 0;
        input_receipts_due += size > 0;
    }
}

static bool on_input_taken(struct node *node)
{
    if (!node->owes_input_receipt)
        return false;

    node->owes_input_receipt = false;
    if (--input_receipts_due == 0)
        request_input(forward_input);
    return true;
}

static int take_rank(struct message *message)
{
    return take_number(message, 0, launch->plan.size - 1);
}

static bool on_rank_change(struct message *message)
{
    int rank = take_rank(message);
    pid_t process = message->type == STREAM_STARTED ? take_number(message, 2, INT32_MAX) : 0;

    if (message->malformed)
        return false;
    running_ranks += (process != 0) - (processes[rank] != 0);
    processes[rank] = process;
    return true;
}

static bool on_output(struct node *node, struct message *message)
{
    size_t size;
    int rank = take_rank(message);
    int stream = take_number(message, STDOUT_FILENO, STDERR_FILENO);
    const char *data = take_bytes(message, STREAM_MESSAGE_LIMIT, &size);

    show_output(&launch->display, rank, node->host->name, stream, data, size);
    node->credit_due += size;
    move_on();
    return !message->malformed;
}

static bool on_notice(struct message *message)
{
    const char *text = take_text(message, TEXT_LIMIT);

    if (!message->malformed)
        show_notice(text);
    return !message->malformed;
}

static bool on_failure(struct message *message)
{
    int kind = take_number(message, FAILURE_FATAL, FAILURE_LATE);
    int rank = take_number(message, -1, launch->plan.size - 1);
    int status = take_number(message, 0, 255);
    const char *text = take_text(message, TEXT_LIMIT);

    if (message->malformed || is_ending)
        return !message->malformed;

    if (kind == FAILURE_FATAL)
        announce_end(text, rank);
    else if (kind == FAILURE_ABORT && *text)
        say("keel", "%s", text);
    else if (kind == FAILURE_LATE && !has_status)
        say("mpiexec", "%s", text);

    if (kind == FAILURE_LATE)
        decide_status(status);
    else
        end_job(status, SIGTERM);
    return true;
}

static bool on_message(void *context, struct message *message)
{
    struct node *node = context;

    switch (message->type) {
    case STREAM_ADDRESS:
        snprintf(node->address, sizeof node->address, "%s", take_text(message, TEXT_LIMIT));
        return !message->malformed;
    case STREAM_STARTED:
    case STREAM_EXITED:
        return on_rank_change(message);
    case STREAM_OUTPUT:
        return on_output(node, message);
    case STREAM_INPUT_TAKEN:
        return on_input_taken(node);
    case STREAM_NOTICE:
        return on_notice(message);
    case STREAM_FAILURE:
        return on_failure(message);
    case STREAM_DONE:
        node->is_done = true;
        return true;
    default:
        return false;
    }
}

/* The daemon left this session, so whatever else is in it was never part of the job. */
static void kill_orphans(const struct node *node)
{
    if (!node->host->is_here)
        return;

    for (int rank = 0; rank < launch->plan.size; rank++)
        if (processes[rank] && &nodes[launch->plan.node_of[rank]] == node)
            kill(-processes[rank], SIGKILL);
    keel_os_end_descendants(getsid(0));

    if (*node->address)
        keel_os_forget_address(node->address);
}

static void on_close(void *context)
{
    struct node *node = context;
    int wait_status = reap_node(node);
    struct keel_error error;

    if (!node->is_done) {
        int status = explain_loss(node, wait_status, &error);

        kill_orphans(node);
        if (!is_ending)
            announce_end(error.text, -1);
        end_job(status, SIGTERM);
    }
    open_nodes--;
    move_on();
}

static void on_patience_over(int descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    (void)context;

    for (struct node *node = nodes; node < nodes + launch->host_count; node++) {
        if (node->channel.is_open) {
            reap_node(node);
            kill_orphans(node);
        }
    }
    stop_loop();
}

/* The second time, nothing is waited for. */
static void interrupt(const char *cause, int status, int signal_number)
{
    if (patience) {
        tell_all(STREAM_END, SIGKILL);
        start_timer(patience, PATIENCE_MILLISECONDS);
        return;
    }

    if (!is_ending)
        announce_end(cause, -1);
    end_job(status, signal_number);

    patience = new_timer(on_patience_over, NULL);
    start_timer(patience, (int64_t)launch->plan.grace_milliseconds + PATIENCE_MILLISECONDS);
}

static void on_ending_signal(int number, short what, void *context)
{
    char cause[48];

    (void)what;
    (void)context;
    snprintf(cause, sizeof cause, "received %s", signal_name(number));
    interrupt(cause, 128 + number, number);
}

static void on_timeout(int descriptor, short what, void *context)
{
    char cause[64];

    (void)descriptor;
    (void)what;
    (void)context;
    snprintf(cause, sizeof cause, "the time limit of %d s is up", launch->timeout_seconds);
    interrupt(cause, TIMEOUT_STATUS, SIGTERM);
}

static void on_passing_signal(int number, short what, void *context)
{
    (void)what;
    (void)context;

    tell_all(STREAM_SIGNAL, number == SIGTSTP ? SIGSTOP : number);
    if (number == SIGTSTP)
        raise(SIGSTOP);
}

static void take_over_signals(void)
{
    struct sigaction hangup;

    handle_signal(SIGINT, on_ending_signal);
    handle_signal(SIGTERM, on_ending_signal);
    handle_signal(SIGQUIT, on_ending_signal);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        handle_signal(SIGHUP, on_ending_signal);

    handle_signal(SIGUSR1, on_passing_signal);
    handle_signal(SIGUSR2, on_passing_signal);
    handle_signal(SIGTSTP, on_passing_signal);
    handle_signal(SIGCONT, on_passing_signal);

    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGTTIN, SIG_IGN);
}

static void complete_plan(struct plan *plan)
{
    struct winsize window = {0};

    plan->grace_milliseconds = (int)(keel_number_setting("launch.grace") / 1000000);
    plan->has_terminal = !launch->display.files[0] && isatty(STDOUT_FILENO);
    if (plan->has_terminal)
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    plan->terminal_rows = window.ws_row;
    plan->terminal_columns = window.ws_col;
}

static void instruct(struct node *node)
{
    node->channel = (struct channel){
        .input = node->stream.from_daemon,
        .output = node->stream.to_daemon,
        .limit = STREAM_MESSAGE_LIMIT,
        .marker = STREAM_MARKER,
        .context = node,
        .on_message = on_message,
        .on_close = on_close,
    };
    open_channel(&node->channel);
    open_nodes++;

    launch->plan.node = (int)(node - nodes);
    launch->plan.host = node->host->name;
    put_plan(&node->channel.sending, &launch->plan);
    flush_channel(&node->channel);
}

int run_job(struct launch *wanted)
{
    static const struct sink_listener listener = {move_on, on_sink_failure};
    struct keel_error error;
    sigset_t all;

    launch = wanted;
    if (getentropy(launch->plan.id, sizeof launch->plan.id) != 0 ||
        getentropy(launch->plan.secret, sizeof launch->plan.secret) != 0) {
        say("mpiexec", "cannot get random bytes: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    complete_plan(&launch->plan);
    processes = need(calloc((size_t)launch->plan.size, sizeof *processes));

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    keel_os_adopt_orphans();

    nodes = start_nodes(launch, &error);
    if (!nodes) {
        say("mpiexec", "%s", error.text);
        return EXIT_FAILURE;
    }

    open_loop(true);
    for (int index = 0; index < launch->host_count; index++)
        instruct(&nodes[index]);

    take_over_signals();
    listen_to_sinks(&listener);
    raise_descriptor_limit();
    if (launch->plan.stdin_rank != STDIN_NONE)
        request_input(forward_input);
    if (launch->timeout_seconds > 0)
        start_timer(new_timer(on_timeout, NULL), launch->timeout_seconds * INT64_C(1000));

    run_loop();
    return exit_status;
}

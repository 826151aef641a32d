#include "daemon/daemon.h"

#include "common/wireup.h"
#include "daemon/input.h"
#include "daemon/node.h"
#include "daemon/questions.h"
#include "daemon/ranks.h"
#include "daemon/server.h"
#include "daemon/stall.h"
#include "daemon/start.h"
#include "daemon/world.h"

#include <keel/os/process.h>

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct node_state node = {.host = "a host"};

static int applications_received;
static bool is_done;
static bool is_dismissed;

static int compare_with_rank(const void *number, const void *rank)
{
    return *(const int *)number - ((const struct rank *)rank)->number;
}

struct rank *find_rank(int number)
{
    if (!node.ranks)
        return NULL;
    return bsearch(&number, node.ranks, (size_t)node.rank_count, sizeof *node.ranks,
                   compare_with_rank);
}

void report_failure(enum failure kind, struct rank *rank, int status, const char *format, ...)
{
    struct buffer *sending = &node.upstream.sending;
    char text[TEXT_LIMIT + 1];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    for (int index = 0; rank && index < 2; index++)
        hurry_output(&rank->outputs[index]);

    size_t begun = begin_message(sending, STREAM_FAILURE);
    put_number(sending, kind);
    put_number(sending, rank ? rank->number : -1);
    put_number(sending, status);
    put_text(sending, text);
    send_message(&node.upstream, begun);
}

void report_notice(const char *text)
{
    size_t begun = begin_message(&node.upstream.sending, STREAM_NOTICE);

    put_text(&node.upstream.sending, text);
    send_message(&node.upstream, begun);
}

/* Fails if the applications do not add up to the job, or give this node too much. */
static bool list_ranks(const struct plan *plan)
{
    int count = 0;
    int number = 0;

    for (int rank = 0; rank < plan->size; rank++)
        count += plan->node_of[rank] == node.place.node;
    if (count > NODE_RANK_LIMIT)
        return false;
    node.ranks = need(calloc((size_t)count + 1, sizeof *node.ranks));

    for (int application = 0; application < plan->application_count; application++) {
        int end = number + plan->applications[application].rank_count;

        if (end > plan->size)
            return false;
        for (; number < end; number++) {
            if (plan->node_of[number] != node.place.node)
                continue;
            node.ranks[node.rank_count] = (struct rank){
                .number = number,
                .local_number = node.rank_count,
                .application = application,
            };
            node.rank_count++;
        }
    }
    return number == plan->size;
}

static bool on_application(struct message *message)
{
    struct plan *plan = &node.plan;

    if (applications_received == plan->application_count ||
        !take_application(message, &plan->applications[applications_received++]))
        return false;
    if (applications_received < plan->application_count)
        return true;
    if (!list_ranks(plan))
        return false;

    if (node.rank_count > 0 && !is_done) {
        start_ranks();
        watch_for_stalls();
    }
    stop_when_finished();
    return true;
}

static bool on_place(struct message *message)
{
    if (message->type != STREAM_PLACE || !take_place(message, &node.place))
        return false;

    node.host = node.place.hosts[0].name;
    return true;
}

static bool on_survey(struct message *message)
{
    static struct binding binding;
    struct keel_error error;

    take_binding(message, &binding);
    if (message->malformed)
        return false;

    int capacity = count_capacity(&binding, &error);
    if (capacity > 0)
        send_number(&node.upstream, STREAM_CAPACITY, capacity);
    else
        report_failure(FAILURE_FATAL, NULL, EXIT_FAILURE, "on %s: %s", node.host, error.text);
    return true;
}

static void dismiss(void *context)
{
    (void)context;
    is_dismissed = true;

    /* Output has nowhere to go, and ranks must not wait to write it. */
    add_output_credit(INT32_MAX);
    end_ranks(SIGTERM);
}

static bool on_number(struct message *message, int least, int most, void (*handle)(int))
{
    int number = take_number(message, least, most);

    if (!message->malformed)
        handle(number);
    return !message->malformed;
}

static bool on_message(void *context, struct message *message)
{
    (void)context;

    if (!node.place.hosts)
        return on_place(message);
    if (message->type == STREAM_TO)
        open_envelope(message, node.place.node, node.place.node);

    switch (message->type) {
    case STREAM_SURVEY:
        return on_survey(message);
    case STREAM_PLAN:
        return node.plan.size == 0 && take_plan(message, &node.plan);
    case STREAM_APPLICATION:
        return on_application(message);
    case STREAM_INPUT:
        return take_input(message);
    case STREAM_CREDIT:
        return on_number(message, 1, INT32_MAX, add_output_credit);
    case STREAM_SIGNAL:
        return on_number(message, 1, NSIG - 1, signal_ranks);
    case STREAM_END:
        return on_number(message, 1, NSIG - 1, end_ranks);
    case STREAM_AWAITED:
        return on_number(message, 0, INT32_MAX, await_fence);
    case STREAM_RELEASE:
        return on_number(message, 0, INT32_MAX, release_fence);
    case STREAM_FETCH:
        return answer_fetch(message);
    case STREAM_VALUE:
        return deliver_value(message);
    case STREAM_QUESTION:
        return put_question_to_ranks(message);
    case STREAM_STACK_WANTED:
        return trace_stack(message);
    case STREAM_DISMISS:
        dismiss(NULL);
        return true;
    default:
        return false;
    }
}

static void on_signal(int number, short what, void *context)
{
    (void)what;
    (void)context;

    if (number == SIGCHLD) {
        reap_ranks();
        return;
    }
    report_failure(FAILURE_FATAL, NULL, 128 + number, "the daemon on %s received %s", node.host,
                   signal_name(number));
    end_ranks(SIGTERM);
}

static void take_over_signals(void)
{
    static const int handled[] = {SIGCHLD, SIGINT, SIGTERM, SIGQUIT};

    sigemptyset(&node.set_signals);
    for (size_t index = 0; index < sizeof handled / sizeof *handled; index++) {
        handle_signal(handled[index], on_signal);
        sigaddset(&node.set_signals, handled[index]);
    }

    signal(SIGPIPE, SIG_IGN);
    sigaddset(&node.set_signals, SIGPIPE);
}

/* In a session of its own, the daemon outlives a signal to mpiexec's whole process group. */
static bool detach(int *from_launcher, int *to_launcher)
{
    setsid();
    keel_os_name_process("keel-daemon");
    keel_os_adopt_orphans();
    node.descriptor_limit = raise_descriptor_limit();

    if (*from_launcher == STDIN_FILENO)
        *from_launcher = fcntl(*from_launcher, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (*to_launcher == STDOUT_FILENO)
        *to_launcher = fcntl(*to_launcher, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

    node.null_device = open("/dev/null", O_RDWR | O_CLOEXEC);
    return *from_launcher >= 0 && *to_launcher >= 0 && node.null_device >= 0 &&
           dup2(node.null_device, STDIN_FILENO) >= 0 && dup2(node.null_device, STDOUT_FILENO) >= 0;
}

int serve_launcher(int from_launcher, int to_launcher)
{
    if (!detach(&from_launcher, &to_launcher)) {
        perror("keel-daemon: cannot open /dev/null");
        return EXIT_FAILURE;
    }
    open_loop(false);
    take_over_signals();

    node.upstream = (struct channel){
        .input = from_launcher,
        .output = to_launcher,
        .limit = STREAM_MESSAGE_LIMIT,
        .on_message = on_message,
        .on_close = dismiss,
    };
    open_channel(&node.upstream);
    buffer_add(&node.upstream.sending, STREAM_MARKER, strlen(STREAM_MARKER));
    flush_channel(&node.upstream);

    run_loop();

    is_done = true;
    close_server();
    clear_up_ranks();
    send_empty(&node.upstream, STREAM_DONE);

    /* Ranks on other nodes may yet ask what those here have published. */
    while (!is_dismissed && (node.place.node_count > 1 || node.place.is_remote))
        run_loop();
    finish_channel(&node.upstream);

    if (node.upstream.misbehaved)
        fputs("keel-daemon: mpiexec sent a message that is too long or makes no sense\n", stderr);
    return node.upstream.misbehaved ? EXIT_FAILURE : EXIT_SUCCESS;
}

#include "head/head.h"

#include "common/wireup.h"
#include "head/counter.h"
#include "head/deadlock.h"
#include "head/debugger.h"
#include "head/ending.h"
#include "head/fences.h"
#include "head/input.h"
#include "head/inquiry.h"
#include "head/roster.h"
#include "head/sink.h"
#include "launch/protocol.h"

#include <keel/core/settings.h>

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    /* What transport.tcp.outage is by default, for where that plugin is not installed. */
    OUTAGE_MILLISECONDS = 20000,
};

struct node {
    bool has_ranks;
    bool is_done;
    bool is_stalled;
    bool reads_input;
    bool owes_input_receipt;
    size_t credit_due;
};

static struct launch *launch;
static struct tree tree;
static struct node *nodes;
static int busy_nodes;
static int nodes_with_ranks;
static int *capacities;
static int capacities_due;
static bool is_credit_withheld;
static int stalled_nodes;
static int reading_nodes;
static int input_receipts_due;

static void return_credit(int index)
{
    struct channel *channel = channel_towards(&tree, index);

    if (nodes[index].credit_due < OUTPUT_WINDOW / 4)
        return;
    if (unwritten_bytes() >= OUTPUT_WINDOW) {
        is_credit_withheld = true;
        return;
    }

    size_t begun = begin_envelope(&channel->sending, STREAM_TO, index, STREAM_CREDIT);
    put_number(&channel->sending, (int32_t)nodes[index].credit_due);
    send_message(channel, begun);
    nodes[index].credit_due = 0;
}

/* Returns credit once the readers have caught up, and stops when there is nothing left to do. */
static void move_on(void)
{
    if (is_credit_withheld && unwritten_bytes() < OUTPUT_WINDOW) {
        is_credit_withheld = false;
        for (int index = 0; index < launch->host_count; index++)
            return_credit(index);
    }

    if (tree.living_count == 0 && unwritten_bytes() == 0)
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
    for (int index = 0; index < launch->host_count; index++) {
        if (!nodes[index].reads_input)
            continue;

        struct channel *channel = channel_towards(&tree, index);
        size_t begun = begin_envelope(&channel->sending, STREAM_TO, index, STREAM_INPUT);
        put_bytes(&channel->sending, data, size);
        send_message(channel, begun);

        nodes[index].owes_input_receipt = size > 0;
        input_receipts_due += size > 0;
    }
}

/* With no reader left, stdin is left to whoever reads it next. */
static bool on_input_taken(struct node *node, struct message *message)
{
    if (!node->owes_input_receipt)
        return false;
    node->owes_input_receipt = false;
    node->reads_input = take_number(message, 0, 1);
    reading_nodes -= !node->reads_input;

    if (--input_receipts_due == 0 && reading_nodes > 0)
        request_input(forward_input);
    return !message->malformed;
}

static void send_plan(void)
{
    const struct plan *plan = &launch->plan;
    struct buffer messages = {0};

    put_plan(&messages, plan);
    broadcast(&tree, &messages);
    open_roster(launch);

    for (int rank = 0; rank < plan->size; rank++) {
        struct node *node = &nodes[plan->node_of[rank]];

        nodes_with_ranks += !node->has_ranks;
        node->has_ranks = true;
        if (plan->stdin_rank == STDIN_ALL || plan->stdin_rank == rank) {
            reading_nodes += !node->reads_input;
            node->reads_input = true;
        }
    }
    if (reading_nodes > 0)
        request_input(forward_input);
}

static void send_survey(void)
{
    struct buffer messages = {0};
    size_t begun = begin_message(&messages, STREAM_SURVEY);

    put_binding(&messages, &launch->plan.binding);
    end_message(&messages, begun);
    broadcast(&tree, &messages);

    capacities_due = launch->host_count;
    capacities = need(calloc((size_t)capacities_due, sizeof *capacities));
}

static bool on_capacity(int index, struct message *message)
{
    if (!capacities || capacities[index] > 0)
        return false;
    capacities[index] = take_number(message, 1, RANK_LIMIT);

    if (--capacities_due == 0 && !job_is_ending() && !message->malformed) {
        launch->lay_out(launch->context, capacities);
        send_plan();
    }
    return !message->malformed;
}

static bool on_rank_change(struct message *message)
{
    bool is_sound = update_roster(message);

    publish_roster();
    return is_sound;
}

static bool on_stall(struct node *node, struct message *message)
{
    stalled_nodes -= node->is_stalled;
    node->is_stalled = take_number(message, 0, 1);
    stalled_nodes += node->is_stalled;

    note_stall(stalled_nodes == nodes_with_ranks && !job_is_ending(), act_on_deadlock);
    return !message->malformed && node->has_ranks;
}

static bool on_output(int index, struct message *message)
{
    size_t size;
    int rank = take_rank(message);
    int stream = take_number(message, STDOUT_FILENO, STDERR_FILENO);
    const char *data = take_bytes(message, STREAM_MESSAGE_LIMIT, &size);

    show_output(&launch->display, rank, launch->hosts[index].name, stream, data, size);
    nodes[index].credit_due += size;
    return_credit(index);
    return !message->malformed;
}

static bool on_notice(struct message *message)
{
    const char *text = take_text(message, TEXT_LIMIT);

    if (!message->malformed)
        show_notice(text);
    return !message->malformed;
}

static void finish_node(struct node *node)
{
    if (node->is_done)
        return;

    node->is_done = true;
    if (--busy_nodes == 0)
        broadcast_number(&tree, STREAM_DISMISS, 0);
}

static bool on_lost(int first, struct message *message)
{
    int end = take_number(message, first + 1, launch->host_count);
    int status = take_number(message, 1, 255);
    const char *text = take_text(message, TEXT_LIMIT);

    if (message->malformed || tree.is_dismissed)
        return !message->malformed;

    if (!job_is_ending())
        announce_end(text, -1);
    end_job(status, SIGTERM);

    for (int index = first; index < end; index++)
        finish_node(&nodes[index]);
    return true;
}

static bool on_message(int index, struct message *message)
{
    switch (message->type) {
    case STREAM_ADDRESS:
        return true;
    case STREAM_CAPACITY:
        return on_capacity(index, message);
    case STREAM_STARTED:
    case STREAM_JOINED:
    case STREAM_EXITED:
        return on_rank_change(message);
    case STREAM_FENCE:
        return count_fence(&tree, nodes_with_ranks, message);
    case STREAM_OUTPUT:
        return on_output(index, message);
    case STREAM_INPUT_TAKEN:
        return on_input_taken(&nodes[index], message);
    case STREAM_NOTICE:
        return on_notice(message);
    case STREAM_FAILURE:
        return take_failure(message);
    case STREAM_STALLED:
        return on_stall(&nodes[index], message);
    case STREAM_STANDING:
        return take_standing(message);
    case STREAM_ANSWER:
        return take_answer(message);
    case STREAM_STACK:
        return take_stack(message);
    case STREAM_DONE:
        finish_node(&nodes[index]);
        return true;
    case STREAM_LOST:
        return on_lost(index, message);
    default:
        return false;
    }
}

static void complete_plan(struct plan *plan)
{
    struct winsize window = {0};

    plan->grace_milliseconds = (int)(keel_number_setting("launch.grace") / 1000000);
    plan->stall_milliseconds = (int)(keel_number_setting("deadlock.delay") / 1000000);
    plan->is_profiled = keel_number_setting("profile.summary") ||
                        *keel_text_setting("profile.page") || *keel_text_setting("profile.trace");
    plan->has_terminal = !launch->display.files[0] && isatty(STDOUT_FILENO);
    if (plan->has_terminal)
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    plan->terminal_rows = window.ws_row;
    plan->terminal_columns = window.ws_col;
}

static struct place place_of_root(void)
{
    struct place place = {
        .end = launch->host_count,
        .hosts = launch->hosts,
        .node_count = launch->host_count,
        .outage_milliseconds = OUTAGE_MILLISECONDS,
        .prefix = keel_text_setting("launch.prefix"),
    };

    for (const struct keel_setting *each = NULL; (each = keel_next_setting(each));) {
        int64_t milliseconds = each->number / 1000000;

        if (strcmp(each->name, "transport.tcp.outage") == 0)
            place.outage_milliseconds = milliseconds < INT32_MAX ? (int)milliseconds : INT32_MAX;

        if (strncmp(each->name, "launch", strlen("launch")) == 0) {
            char *assignment = format_text("%s=%s", each->name, each->text);

            add_text(&place.settings, assignment);
            free(assignment);
        }
    }
    return place;
}

int run_job(struct launch *wanted)
{
    static const struct sink_listener listener = {move_on, on_sink_failure};
    struct keel_error error;

    launch = wanted;
    if (getentropy(launch->plan.id, sizeof launch->plan.id) != 0 ||
        getentropy(launch->plan.secret, sizeof launch->plan.secret) != 0) {
        say("mpiexec", "cannot get random bytes: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    complete_plan(&launch->plan);
    busy_nodes = launch->host_count;
    nodes = need(calloc((size_t)busy_nodes, sizeof *nodes));
    tree = (struct tree){.place = place_of_root(), .on_message = on_message, .on_bare = move_on};
    open_ending(launch, &tree);

    guard_descendants();
    if (!grow_tree(&tree, &error)) {
        say("mpiexec", "%s", error.text);
        return EXIT_FAILURE;
    }

    open_loop(true);
    open_tree(&tree);
    if (!open_to_tools(launch, &error)) {
        say("mpiexec", "%s", error.text);
        end_job(EXIT_FAILURE, SIGTERM);
    } else if (launch->lay_out) {
        send_survey();
    } else {
        send_plan();
    }

    open_inquiries(&tree);
    open_counter(launch, &tree);
    watch_signals_and_clock();
    listen_to_sinks(&listener);

    run_loop();
    close_counter();
    close_to_tools();
    return job_status();
}

#include "launch/tree.h"

#include "launch/protocol.h"

#include <stdlib.h>
#include <sys/wait.h>

/* A remote shell closes its output before it says why. It is looked at each millisecond. */
enum {
    EXIT_CHECK_LIMIT = 2000
};

static struct branch *end_of(const struct tree *tree)
{
    return tree->branches + tree->branch_count;
}

static int compare_with_range(const void *wanted, const void *element)
{
    const struct branch *branch = element;
    int node = *(const int *)wanted;

    return (node >= branch->end) - (node < branch->node);
}

struct channel *channel_towards(struct tree *tree, int node)
{
    struct branch *branch = bsearch(&node, tree->branches, (size_t)tree->branch_count,
                                    sizeof *tree->branches, compare_with_range);

    if (branch)
        return &branch->channel;
    return node >= tree->place.node && node < tree->place.end ? NULL : tree->upstream;
}

bool route(struct tree *tree, const struct message *message)
{
    struct message envelope = *message;
    int node = take_number(&envelope, 0, tree->place.node_count - 1);
    struct channel *channel = channel_towards(tree, node);

    if (channel && !envelope.malformed) {
        put_message(&channel->sending, message);
        flush_channel(channel);
    }
    return !envelope.malformed;
}

static void break_off(struct branch *branch)
{
    kill_carrier(branch);
    close_channel(&branch->channel);
}

/* A relay that has not spoken has been told nothing, so it has nothing to end. */
static void begin_ending(struct tree *tree)
{
    tree->is_ending = true;

    for (struct branch *branch = tree->branches; branch < end_of(tree); branch++)
        if (branch->channel.is_open && branch->channel.marker && !branch->is_direct)
            break_off(branch);
}

void broadcast(struct tree *tree, struct buffer *messages)
{
    if (messages->broken)
        exit_for_lack_of_memory();

    for (struct branch *branch = tree->branches; branch < end_of(tree); branch++) {
        buffer_add(&branch->channel.sending, buffer_data(messages), messages->size);
        flush_channel(&branch->channel);
    }
    buffer_free(messages);
}

void broadcast_message(struct tree *tree, const struct message *message)
{
    struct buffer copy = {0};

    tree->is_dismissed |= message->type == STREAM_DISMISS;
    if (message->type == STREAM_END || message->type == STREAM_DISMISS)
        begin_ending(tree);

    put_message(&copy, message);
    broadcast(tree, &copy);
}

void broadcast_number(struct tree *tree, int type, int32_t number)
{
    struct buffer body = {0};

    put_number(&body, number);
    broadcast_message(
        tree, &(struct message){.type = type, .rest = need(buffer_data(&body)), .size = body.size});
    buffer_free(&body);
}

void report_lost_nodes(struct tree *tree, int node, int end, int status, const char *text)
{
    struct buffer body = {0};

    put_number(&body, end);
    put_number(&body, status);
    put_text(&body, text);
    tree->on_message(node, &(struct message){
                               .type = STREAM_LOST, .rest = buffer_data(&body), .size = body.size});
    buffer_free(&body);
}

static bool on_message(void *context, struct message *message)
{
    struct branch *branch = context;
    int node = branch->node;

    if (message->type == STREAM_PULSE)
        return take_pulse(message, &branch->pulse);
    if (message->type == STREAM_TO)
        return route(branch->tree, message);

    if (branch->is_direct)
        note_belongings(branch, *message);
    if (message->type == STREAM_FROM)
        node = open_envelope(message, branch->node, branch->end - 1);
    return !message->malformed && branch->tree->on_message(node, message);
}

static void bury(struct branch *branch, int wait_status)
{
    struct tree *tree = branch->tree;
    struct keel_error error;

    if (branch->is_direct && (wait_status != 0 || !tree->is_dismissed))
        clear_up_after(branch);

    if (!tree->is_dismissed) {
        int status = explain_loss(branch, wait_status, &error);

        report_lost_nodes(tree, branch->node, branch->end, status, error.text);
    }
    if (--tree->living_count == 0)
        tree->on_bare();
}

static void on_exit_timer(int descriptor, short what, void *context)
{
    struct branch *branch = context;
    int wait_status;

    (void)descriptor;
    (void)what;
    if (++branch->exit_checks == EXIT_CHECK_LIMIT || branch->channel.misbehaved)
        kill_carrier(branch);

    if (reap_carrier(branch, WNOHANG, &wait_status))
        bury(branch, wait_status);
    else
        start_timer(branch->exit_timer, 1);
}

static void on_close(void *context)
{
    struct branch *branch = context;
    int wait_status;

    if (!branch->is_direct) {
        branch->exit_timer = new_timer(on_exit_timer, branch);
        start_timer(branch->exit_timer, 0);
        return;
    }

    if (!branch->tree->is_dismissed)
        kill_carrier(branch);
    reap_carrier(branch, 0, &wait_status);
    bury(branch, wait_status);
}

static void on_beat(int descriptor, short what, void *context)
{
    struct tree *tree = context;

    (void)descriptor;
    (void)what;
    for (struct branch *branch = tree->branches; branch < end_of(tree); branch++) {
        if (branch->is_direct || !branch->channel.is_open || branch->channel.marker)
            continue;

        branch->is_cut_off = !beat(&branch->pulse, &branch->channel, tree->is_ending);
        if (branch->is_cut_off)
            break_off(branch);
    }
    start_timer(tree->beat_timer, beat_milliseconds(tree->place.outage_milliseconds));
}

/* The hosts below are started as their first one was. */
static void tell_place(struct branch *branch)
{
    const struct place *own = &branch->tree->place;
    char *choice = format_text("launcher=%s", branch->launcher_name);
    struct place place = *own;

    place.node = branch->node;
    place.end = branch->end;
    place.hosts += branch->node - own->node;
    place.is_remote |= !branch->host->is_here;
    place.settings = (struct texts){0};
    for (int index = 0; index < own->settings.count; index++)
        add_text(&place.settings, own->settings.items[index]);
    set_variable(&place.settings, choice);

    put_place(&branch->channel.sending, &place);
    free_texts(&place.settings);
    free(choice);
}

void open_tree(struct tree *tree)
{
    for (struct branch *branch = tree->branches; branch < end_of(tree); branch++) {
        branch->channel = (struct channel){
            .input = branch->stream.from_daemon,
            .output = branch->stream.to_daemon,
            .limit = STREAM_MESSAGE_LIMIT,
            .marker = STREAM_MARKER,
            .awaits_marker = !branch->is_direct,
            .context = branch,
            .on_message = on_message,
            .on_close = on_close,
        };
        open_channel(&branch->channel);
        hear_complaints(branch);
        tell_place(branch);
        tree->living_count++;

        if (!branch->is_direct && !tree->beat_timer) {
            tree->beat_timer = new_timer(on_beat, tree);
            start_timer(tree->beat_timer, 0);
        }
    }
}

void fell_tree(struct tree *tree)
{
    int wait_status;

    for (struct branch *branch = tree->branches; branch < end_of(tree); branch++) {
        if (branch->stream.process == 0)
            continue;

        kill_carrier(branch);
        reap_carrier(branch, 0, &wait_status);
        if (branch->is_direct)
            clear_up_after(branch);
    }
}

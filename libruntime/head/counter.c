#include "head/counter.h"

#include "common/counter.h"
#include "common/local_socket.h"
#include "head/roster.h"
#include "report/listing.h"

#include <keel/os/address.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <time.h>
#include <unistd.h>

enum {
    BACKLOG = 16
};

struct visitor {
    struct channel channel;
    int serial; /* names the visitor in what takes time, since it may leave meanwhile */
    bool has_asked;
    bool *wants_stack; /* by rank, or NULL */
    int next_stack;
    LIST_ENTRY(visitor) link;
};

static const struct launch *launch;
static struct tree *tree;
static char address_name[64];
static struct event *listener;
static time_t start_time;
static const char *job_state = "running";
static LIST_HEAD(, visitor) visitors;

void set_job_state(const char *word)
{
    job_state = word;
}

static struct visitor *find_visitor(int serial)
{
    struct visitor *visitor;

    LIST_FOREACH (visitor, &visitors, link)
        if (visitor->serial == serial)
            break;
    return visitor;
}

/* Ends the text's line, sends it and frees it. */
static void send_text(struct visitor *visitor, int type, struct buffer *text)
{
    size_t begun = begin_message(&visitor->channel.sending, type);

    write_text(text, "\n");
    put_bytes(&visitor->channel.sending, buffer_data(text), text->size);
    send_message(&visitor->channel, begun);
    buffer_free(text);
}

static void write_command(struct buffer *text)
{
    for (int index = 0; index < launch->plan.application_count; index++) {
        const struct texts *words = &launch->plan.applications[index].arguments;

        for (int word = 0; word < words->count; word++) {
            write_text(text, word > 0 ? " " : index > 0 ? " : " : "");
            write_name(text, words->items[word]);
        }
    }
}

static void send_summary(struct visitor *visitor)
{
    struct buffer text = {0};
    long age = (long)(time(NULL) - start_time);
    char columns[4][32];

    snprintf(columns[0], sizeof *columns, "%d", (int)getpid());
    snprintf(columns[1], sizeof *columns, "%d", roster.size);
    snprintf(columns[2], sizeof *columns, "%d", launch->host_count);
    snprintf(columns[3], sizeof *columns, "%ld:%02ld:%02ld", age / 3600, age / 60 % 60, age % 60);

    write_text(&text, SUMMARY_FORMAT, columns[0], columns[1], columns[2], columns[3], job_state);
    write_command(&text);
    send_text(visitor, COUNTER_TEXT, &text);
    send_empty(&visitor->channel, COUNTER_END);
}

/* One at a time, since each takes a core for a while. */
static void ask_for_next_stack(struct visitor *visitor)
{
    int rank = visitor->wants_stack ? visitor->next_stack : roster.size;

    while (rank < roster.size && !(visitor->wants_stack[rank] && rank_is_running(rank)))
        rank++;
    if (rank == roster.size) {
        send_empty(&visitor->channel, COUNTER_END);
        return;
    }

    int node = launch->plan.node_of[rank];
    struct channel *channel = channel_towards(tree, node);
    size_t begun = begin_envelope(&channel->sending, STREAM_TO, node, STREAM_STACK_WANTED);

    put_number(&channel->sending, visitor->serial);
    put_number(&channel->sending, rank);
    send_message(channel, begun);
    visitor->next_stack = rank + 1;
}

bool take_stack(struct message *message)
{
    struct visitor *visitor = find_visitor(take_number(message, 0, INT32_MAX));
    struct buffer text = {0};
    size_t size;
    const char *stack = take_bytes(message, STACK_LIMIT, &size);

    if (message->malformed || !visitor || !visitor->wants_stack)
        return !message->malformed;

    write_text(&text, "\nThe stack of rank %d:\n", visitor->next_stack - 1);
    buffer_add(&text, stack, size - (size > 0 && stack[size - 1] == '\n'));
    send_text(visitor, COUNTER_TEXT, &text);
    ask_for_next_stack(visitor);
    return true;
}

static void on_findings(const struct findings *findings, void *serial)
{
    struct visitor *visitor = find_visitor((int)(intptr_t)serial);
    struct buffer text = {0};

    if (!visitor)
        return;

    write_listing(&text, findings);
    send_text(visitor, COUNTER_TEXT, &text);
    ask_for_next_stack(visitor);
}

/* False after writing a refusal. */
static bool take_wishes(struct visitor *visitor, struct message *message, struct buffer *refusal)
{
    if (roster.size == 0) {
        write_text(refusal, "the job is still reaching its hosts, and has no ranks yet");
        return false;
    }
    if (!take_number(message, 0, 1))
        return true;

    visitor->wants_stack = need(calloc((size_t)roster.size, sizeof(bool)));
    for (int rank = 0; message->size == 0 && rank < roster.size; rank++)
        visitor->wants_stack[rank] = true;

    while (message->size > 0 && !message->malformed) {
        int rank = take_number(message, 0, INT32_MAX);

        if (rank >= roster.size) {
            write_text(refusal, "there is no rank %d; the job has %d", rank, roster.size);
            return false;
        }
        visitor->wants_stack[rank] = true;
    }
    return true;
}

static bool on_request(void *context, struct message *message)
{
    struct visitor *visitor = context;
    struct buffer refusal = {0};

    if (visitor->has_asked || message->type > COUNTER_LISTING)
        return false;
    visitor->has_asked = true;

    if (message->type == COUNTER_SUMMARY)
        send_summary(visitor);
    else if (take_wishes(visitor, message, &refusal))
        inquire((struct keel_question){0}, on_findings, (void *)(intptr_t)visitor->serial);
    else
        send_text(visitor, COUNTER_REFUSAL, &refusal);
    return !message->malformed;
}

static void on_departure(void *context)
{
    struct visitor *visitor = context;

    LIST_REMOVE(visitor, link);
    free_channel(&visitor->channel);
    free(visitor->wants_stack);
    free(visitor);
}

static void on_arrival(int descriptor, short what, void *context)
{
    static int serial;
    int connection = accept_own_user(descriptor);

    (void)what;
    (void)context;
    if (connection < 0 && (errno == EMFILE || errno == ENFILE))
        event_del(listener);
    if (connection < 0)
        return;

    struct visitor *visitor = need(calloc(1, sizeof *visitor));
    serial = serial % INT32_MAX + 1;
    visitor->serial = serial;
    visitor->channel = (struct channel){
        .input = connection,
        .output = connection,
        .limit = COUNTER_REQUEST_LIMIT,
        .context = visitor,
        .on_message = on_request,
        .on_close = on_departure,
    };
    LIST_INSERT_HEAD(&visitors, visitor, link);
    open_channel(&visitor->channel);
}

void open_counter(const struct launch *job_launch, struct tree *job_tree)
{
    launch = job_launch;
    tree = job_tree;
    start_time = time(NULL);
    snprintf(address_name, sizeof address_name, COUNTER_NAME "-%u-%d-%08x", (unsigned)geteuid(),
             (int)getpid(), (unsigned)launch->plan.id[0]);

    int counter = listen_locally(address_name, BACKLOG);
    if (counter < 0)
        return;

    evutil_make_socket_nonblocking(counter);
    listener = new_watch(counter, EV_READ, on_arrival, NULL);
    event_add(listener, NULL);
}

void close_counter(void)
{
    keel_os_forget_address(address_name);
}

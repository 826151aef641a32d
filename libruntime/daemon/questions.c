#include "daemon/questions.h"

#include "common/wireup.h"
#include "daemon/world.h"

#include <keel/os/process.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct trace {
    int serial;
    struct buffer text;
    struct event *readable;
};

static enum standing standing_of(const struct rank *rank)
{
    if (!rank->is_running)
        return STANDING_ENDED;
    if (keel_os_is_stopped(rank->member ? rank->joined_process : rank->process))
        return STANDING_STOPPED;
    if (rank->joins == 0)
        return STANDING_BEFORE_INIT;
    if (!rank->member || !rank->is_active)
        return STANDING_FINALIZED;
    return is_in_fence(rank->member) ? STANDING_IN_INIT : STANDING_ASKED;
}

bool put_question_to_ranks(struct message *message)
{
    struct buffer *sending = &node.upstream.sending;
    struct message question = *message;
    int serial = take_number(message, 0, INT32_MAX);

    question.type = WIREUP_QUESTION;
    for (struct rank *rank = node.ranks; rank < node.ranks + node.rank_count; rank++) {
        enum standing standing = standing_of(rank);
        size_t begun = begin_message(sending, STREAM_STANDING);

        read_vitals(rank);
        put_number(sending, rank->number);
        put_number(sending, serial);
        put_number(sending, standing);
        put_text(sending, rank->vitals.last_call);
        end_message(sending, begun);

        if (standing == STANDING_ASKED)
            tell_member(rank->member, &question);
    }
    flush_channel(&node.upstream);
    return !message->malformed;
}

bool pass_on_answer(const struct rank *rank, const struct message *message)
{
    size_t begun = begin_message(&node.upstream.sending, STREAM_ANSWER);

    put_number(&node.upstream.sending, rank->number);
    buffer_add(&node.upstream.sending, message->rest, message->size);
    send_message(&node.upstream, begun);
    return true;
}

static void send_stack(int serial, const char *text, size_t size)
{
    size_t begun = begin_message(&node.upstream.sending, STREAM_STACK);

    put_number(&node.upstream.sending, serial);
    put_bytes(&node.upstream.sending, text, size);
    send_message(&node.upstream, begun);
}

static void on_trace_output(int descriptor, short what, void *context)
{
    struct trace *trace = context;
    char data[4096];
    ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, data, sizeof data));

    (void)what;
    if (size > 0 && trace->text.size + (size_t)size <= STACK_LIMIT)
        buffer_add(&trace->text, data, (size_t)size);
    if (size > 0)
        return;

    send_stack(trace->serial, buffer_data(&trace->text), trace->text.size);
    event_free(trace->readable);
    close(descriptor);
    buffer_free(&trace->text);
    free(trace);
}

/* Gives the descriptor of its output, or -1 and errno. It is to ask no server for symbols. */
static int start_tracer(pid_t process)
{
    char number[16];
    char *arguments[] = {"/usr/bin/env", "DEBUGINFOD_URLS=", "eu-stack", "-s", "-p", number, NULL};
    int ends[2];
    pid_t tracer;

    snprintf(number, sizeof number, "%d", (int)process);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;

    struct keel_spawn spawn = {
        .path = arguments[0],
        .arguments = arguments,
        .environment = environ,
        .streams = {node.null_device, ends[1], ends[1]},
        .set_signals = &node.set_signals,
        .descriptor_limit = node.descriptor_limit,
    };
    int failure = keel_os_spawn(&spawn, &tracer);

    close(ends[1]);
    if (failure)
        close(ends[0]);
    errno = failure;
    return failure ? -1 : ends[0];
}

bool trace_stack(struct message *message)
{
    int serial = take_number(message, 0, INT32_MAX);
    const struct rank *rank = find_rank(take_number(message, 0, RANK_LIMIT));

    if (message->malformed || !rank)
        return false;

    errno = ESRCH;
    int output =
        rank->is_running ? start_tracer(rank->member ? rank->joined_process : rank->process) : -1;
    if (output < 0) {
        const char *cause = strerror(errno);

        send_stack(serial, cause, strlen(cause));
        return true;
    }

    struct trace *trace = need(calloc(1, sizeof *trace));
    trace->serial = serial;
    trace->readable = new_watch(output, EV_READ, on_trace_output, trace);
    event_add(trace->readable, NULL);
    return true;
}

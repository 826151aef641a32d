#include "common/state_wire.h"

#include <stdio.h>

/* Writes fields to the buffer, or else reads them from the message, so each is listed once. */
struct passage {
    struct buffer *buffer;
    struct message *message;
    int job_size;
};

static void pass_number(const struct passage *passage, int *number, int least, int most)
{
    if (passage->buffer)
        put_number(passage->buffer, *number);
    else
        *number = take_number(passage->message, least, most);
}

static void pass_flag(const struct passage *passage, bool *flag)
{
    int number = *flag;

    pass_number(passage, &number, 0, 1);
    *flag = number;
}

static void pass_wide(const struct passage *passage, uint64_t *number)
{
    int high = (int)(*number >> 32);
    int low = (int)*number;

    pass_number(passage, &high, INT32_MIN, INT32_MAX);
    pass_number(passage, &low, INT32_MIN, INT32_MAX);
    *number = (uint64_t)(uint32_t)high << 32 | (uint32_t)low;
}

static void pass_text(const struct passage *passage, char *text, size_t size)
{
    if (passage->buffer)
        put_text(passage->buffer, text);
    else
        snprintf(text, size, "%s", take_text(passage->message, size - 1));
}

static void pass_envelope(const struct passage *passage, struct keel_envelope *envelope)
{
    pass_wide(passage, &envelope->comm.context);
    pass_number(passage, &envelope->comm.size, 0, INT32_MAX);
    pass_text(passage, envelope->comm.name, sizeof envelope->comm.name);
    pass_number(passage, &envelope->peer, KEEL_OTHER_JOB, passage->job_size - 1);
    pass_number(passage, &envelope->tag, KEEL_ANY, INT32_MAX);
    pass_wide(passage, &envelope->size);
}

static void pass_collective(const struct passage *passage, struct keel_collective_call *call)
{
    pass_text(passage, call->name, sizeof call->name);
    pass_wide(passage, &call->number);
    pass_number(passage, &call->root, KEEL_ANY, INT32_MAX);
    pass_wide(passage, &call->size);
}

static void pass_wait(const struct passage *passage, struct keel_wait *wait)
{
    pass_text(passage, wait->call, sizeof wait->call);
    pass_number(passage, &wait->kind, KEEL_WAIT_OTHER, KEEL_WAIT_COLLECTIVE);
    pass_flag(passage, &wait->has_alternatives);
    pass_envelope(passage, &wait->envelope);
    pass_collective(passage, &wait->collective);
}

static void pass_history(const struct passage *passage, struct keel_history *history)
{
    pass_flag(passage, &history->is_member);
    pass_wide(passage, &history->count);
    for (int index = 0; index < KEEL_HISTORY_LENGTH; index++)
        pass_collective(passage, &history->calls[index]);
}

static void pass_state(const struct passage *passage, struct keel_state *state)
{
    uint64_t *const counts[] = {&state->packets_sent, &state->packets_received,
                                &state->steps,        &state->receives,
                                &state->sends,        &state->unexpected};

    pass_flag(passage, &state->is_stuck);
    pass_flag(passage, &state->has_looked);
    for (size_t index = 0; index < sizeof counts / sizeof *counts; index++)
        pass_wide(passage, counts[index]);

    pass_number(passage, &state->wait_count, 0, KEEL_WAIT_LIMIT);
    for (int index = 0; index < state->wait_count; index++)
        pass_wait(passage, &state->waits[index]);

    pass_flag(passage, &state->has_stray);
    pass_envelope(passage, &state->stray);

    pass_number(passage, &state->history_count, 0, KEEL_HISTORY_LIMIT);
    for (int index = 0; index < state->history_count; index++)
        pass_history(passage, &state->histories[index]);
}

static void pass_contexts(const struct passage *passage, struct keel_question *question)
{
    pass_number(passage, &question->context_count, 0, KEEL_HISTORY_LIMIT);
    for (int index = 0; index < question->context_count; index++)
        pass_wide(passage, &question->contexts[index]);
}

static size_t bitmap_size(int job_size)
{
    return ((size_t)job_size + 7) / 8;
}

void put_question(struct buffer *buffer, struct keel_question *question, int job_size)
{
    put_bytes(buffer, question->ended, bitmap_size(job_size));
    pass_contexts(&(struct passage){.buffer = buffer}, question);
}

void take_question(struct message *message, struct keel_question *question, int job_size)
{
    size_t size;

    *question = (struct keel_question){.ended = take_bytes(message, bitmap_size(job_size), &size)};
    message->malformed |= size != bitmap_size(job_size);
    pass_contexts(&(struct passage){.message = message}, question);
}

void put_state(struct buffer *buffer, struct keel_state *state, int job_size)
{
    pass_state(&(struct passage){.buffer = buffer, .job_size = job_size}, state);
}

void take_state(struct message *message, struct keel_state *state, int job_size)
{
    *state = (struct keel_state){0};
    pass_state(&(struct passage){.message = message, .job_size = job_size}, state);
}

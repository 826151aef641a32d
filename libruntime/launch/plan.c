#include "launch/plan.h"

#include "common/wireup.h"
#include "launch/protocol.h"

#include <stdlib.h>
#include <string.h>

char *take_copy(struct message *message)
{
    return need(strdup(take_text(message, STREAM_MESSAGE_LIMIT)));
}

void put_texts(struct buffer *buffer, const struct texts *texts)
{
    put_number(buffer, texts->count);
    for (int index = 0; index < texts->count; index++)
        put_text(buffer, texts->items[index]);
}

void take_texts(struct message *message, int least, struct texts *texts)
{
    int count = take_number(message, least, INT32_MAX);

    while (texts->count < count && !message->malformed)
        add_text(texts, take_text(message, STREAM_MESSAGE_LIMIT));
}

static void put_application(struct buffer *buffer, const struct application *application)
{
    size_t begun = begin_message(buffer, STREAM_APPLICATION);

    put_number(buffer, application->rank_count);
    put_texts(buffer, &application->arguments);
    put_texts(buffer, &application->environment);
    put_texts(buffer, &application->named);
    put_number(buffer, application->inherits_all);
    put_text(buffer, application->folder);
    put_text(buffer, application->search_path);
    end_message(buffer, begun);
}

bool take_application(struct message *message, struct application *application)
{
    application->rank_count = take_number(message, 1, RANK_LIMIT);
    take_texts(message, 1, &application->arguments);
    take_texts(message, 0, &application->environment);
    take_texts(message, 0, &application->named);
    application->inherits_all = take_number(message, 0, 1);
    application->folder = take_copy(message);
    application->search_path = take_copy(message);
    return !message->malformed;
}

void put_binding(struct buffer *buffer, const struct binding *binding)
{
    put_number(buffer, binding->bind_to);
    put_number(buffer, binding->map_by);
    put_number(buffer, binding->rank_by);
    put_number(buffer, binding->ranks_per_object);
    put_number(buffer, binding->cpus_per_rank);
    put_number(buffer, binding->counts_threads);
    put_text(buffer, binding->cpu_set);
    put_number(buffer, binding->report);
}

void take_binding(struct message *message, struct binding *binding)
{
    binding->bind_to = (enum level)take_number(message, LEVEL_UNSET, LEVEL_PACKAGE);
    binding->map_by = (enum level)take_number(message, LEVEL_UNSET, LEVEL_PACKAGE);
    binding->rank_by = (enum level)take_number(message, LEVEL_UNSET, LEVEL_PACKAGE);
    binding->ranks_per_object = take_number(message, 0, RANK_LIMIT);
    binding->cpus_per_rank = take_number(message, 0, RANK_LIMIT);
    binding->counts_threads = take_number(message, 0, 1);
    binding->cpu_set = take_copy(message);
    binding->report = take_number(message, 0, 1);
    message->malformed |= binding->ranks_per_object > 0 && binding->map_by <= LEVEL_NONE;
}

void put_plan(struct buffer *buffer, const struct plan *plan)
{
    size_t begun = begin_message(buffer, STREAM_PLAN);

    put_number(buffer, plan->id[0]);
    put_number(buffer, plan->id[1]);
    put_bytes(buffer, plan->secret, sizeof plan->secret);
    put_number(buffer, plan->size);
    put_number(buffer, plan->universe_size);
    put_number(buffer, plan->application_count);
    put_number(buffer, plan->stdin_rank);
    put_number(buffer, plan->grace_milliseconds);
    put_number(buffer, plan->stall_milliseconds);
    put_number(buffer, plan->is_profiled);
    put_number(buffer, plan->has_terminal);
    put_number(buffer, plan->terminal_rows);
    put_number(buffer, plan->terminal_columns);
    put_binding(buffer, &plan->binding);
    for (int rank = 0; rank < plan->size; rank++)
        put_number(buffer, plan->node_of[rank]);
    end_message(buffer, begun);

    for (int index = 0; index < plan->application_count; index++)
        put_application(buffer, &plan->applications[index]);
}

bool take_plan(struct message *message, struct plan *plan)
{
    plan->id[0] = take_number(message, INT32_MIN, INT32_MAX);
    plan->id[1] = take_number(message, INT32_MIN, INT32_MAX);
    take_exactly(message, plan->secret, sizeof plan->secret);
    plan->size = take_number(message, 1, RANK_LIMIT);
    plan->universe_size = take_number(message, 1, INT32_MAX);
    plan->application_count = take_number(message, 1, plan->size);
    plan->stdin_rank = take_number(message, STDIN_ALL, plan->size - 1);
    plan->grace_milliseconds = take_number(message, 0, INT32_MAX);
    plan->stall_milliseconds = take_number(message, 0, INT32_MAX);
    plan->is_profiled = take_number(message, 0, 1);
    plan->has_terminal = take_number(message, 0, 1);
    plan->terminal_rows = take_number(message, 0, UINT16_MAX);
    plan->terminal_columns = take_number(message, 0, UINT16_MAX);
    take_binding(message, &plan->binding);

    plan->node_of = need(calloc((size_t)plan->size, sizeof *plan->node_of));
    for (int rank = 0; rank < plan->size; rank++)
        plan->node_of[rank] = take_number(message, 0, HOST_LIMIT - 1);

    plan->applications = need(calloc((size_t)plan->application_count, sizeof *plan->applications));
    return !message->malformed;
}

/* Reads bytes as the messages on a daemon's stream. What is accepted must survive a round trip. */
#undef NDEBUG
#include "launch/place.h"
#include "launch/plan.h"
#include "launch/protocol.h"
#include "launch/pulse.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void check_place(struct message *message)
{
    struct message original = *message;
    struct place place = {0};
    struct buffer again = {0};

    if (take_place(message, &place)) {
        put_place(&again, &place);
        assert(take_message(&again, STREAM_MESSAGE_LIMIT, message) == MESSAGE_WHOLE);
        assert(message->size <= original.size);
        assert(memcmp(message->rest, original.rest, message->size) == 0);
    }

    for (int index = 0; index < place.end - place.node; index++) {
        free((char *)place.hosts[index].name);
        free((char *)place.hosts[index].user);
    }
    free(place.hosts);
    free((char *)place.prefix);
    free_texts(&place.settings);
    buffer_free(&again);
}

static void check_plan(struct message *message)
{
    struct plan plan = {0};

    if (take_plan(message, &plan))
        for (int rank = 0; rank < plan.size; rank++)
            assert(plan.node_of[rank] >= 0 && plan.node_of[rank] < HOST_LIMIT);

    free(plan.node_of);
    free(plan.applications);
    free((char *)plan.binding.cpu_set);
}

static void check_application(struct message *message)
{
    struct application application = {0};

    if (take_application(message, &application))
        assert(application.arguments.items[0] && application.rank_count > 0);

    free_texts(&application.arguments);
    free_texts(&application.environment);
    free_texts(&application.named);
    free((char *)application.folder);
    free((char *)application.search_path);
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)
{
    struct buffer stream = {0};
    struct message message;

    buffer_add(&stream, data, size);
    while (take_message(&stream, STREAM_MESSAGE_LIMIT, &message) == MESSAGE_WHOLE) {
        if (message.type == STREAM_TO || message.type == STREAM_FROM)
            assert(open_envelope(&message, 0, HOST_LIMIT - 1) < HOST_LIMIT);

        if (message.type == STREAM_PLACE)
            check_place(&message);
        else if (message.type == STREAM_PLAN)
            check_plan(&message);
        else if (message.type == STREAM_APPLICATION)
            check_application(&message);
        else if (message.type == STREAM_PULSE)
            take_pulse(&message, &(struct pulse){0});
    }
    buffer_free(&stream);
    return 0;
}

#include "launch/place.h"

#include "launch/plan.h"
#include "launch/protocol.h"

#include <stdlib.h>

void put_place(struct buffer *buffer, const struct place *place)
{
    size_t begun = begin_message(buffer, STREAM_PLACE);

    put_number(buffer, place->node_count);
    put_number(buffer, place->node);
    put_number(buffer, place->end);
    put_number(buffer, place->is_remote);
    put_number(buffer, place->outage_milliseconds);
    put_text(buffer, place->prefix);
    put_texts(buffer, &place->settings);

    for (int index = 0; index < place->end - place->node; index++) {
        put_text(buffer, place->hosts[index].name);
        put_text(buffer, place->hosts[index].user);
        put_number(buffer, place->hosts[index].port);
    }
    end_message(buffer, begun);
}

bool take_place(struct message *message, struct place *place)
{
    place->node_count = take_number(message, 1, HOST_LIMIT);
    place->node = take_number(message, 0, place->node_count - 1);
    place->end = take_number(message, place->node + 1, place->node_count);
    place->is_remote = take_number(message, 0, 1);
    place->outage_milliseconds = take_number(message, 0, INT32_MAX);
    place->prefix = take_copy(message);
    take_texts(message, 0, &place->settings);

    place->hosts = need(calloc((size_t)(place->end - place->node), sizeof *place->hosts));
    for (int index = 0; index < place->end - place->node && !message->malformed; index++) {
        place->hosts[index].name = take_copy(message);
        place->hosts[index].user = take_copy(message);
        place->hosts[index].port = take_number(message, 0, UINT16_MAX);
    }
    place->hosts[0].is_here = true;
    return !message->malformed;
}

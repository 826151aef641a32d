#include "common/wire.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

enum {
    NUMBER_SIZE = 4,
    HEADER_SIZE = 2 * NUMBER_SIZE
};

/* Leaves as much room as is then used, so that each byte is moved a constant number of times. */
static bool make_room(struct buffer *buffer, size_t size)
{
    size_t wanted = 2 * (buffer->size + size) + 64;

    if (buffer->start > 0)
        memmove(buffer->memory, buffer_data(buffer), buffer->size);
    buffer->start = 0;
    if (wanted <= buffer->capacity)
        return true;

    char *memory = realloc(buffer->memory, wanted);
    if (!memory)
        return false;
    buffer->memory = memory;
    buffer->capacity = wanted;
    return true;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
    if (size == 0 || buffer->broken)
        return;

    if (size > buffer->capacity - buffer->start - buffer->size && !make_room(buffer, size)) {
        buffer->broken = true;
        return;
    }
    memcpy(buffer->memory + buffer->start + buffer->size, data, size);
    buffer->size += size;
}

void buffer_drop(struct buffer *buffer, size_t size)
{
    buffer->size -= size;
    buffer->start = buffer->size > 0 ? buffer->start + size : 0;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->memory);
    *buffer = (struct buffer){0};
}

size_t begin_message(struct buffer *buffer, int type)
{
    size_t begun = buffer->size;

    put_number(buffer, 0);
    put_number(buffer, type);
    return begun;
}

void put_number(struct buffer *buffer, int32_t number)
{
    uint32_t encoded = htonl((uint32_t)number);

    buffer_add(buffer, &encoded, sizeof encoded);
}

void put_bytes(struct buffer *buffer, const void *data, size_t size)
{
    put_number(buffer, (int32_t)size);
    buffer_add(buffer, data, size);
}

void put_text(struct buffer *buffer, const char *text)
{
    put_bytes(buffer, text, strlen(text) + 1);
}

void end_message(struct buffer *buffer, size_t begun)
{
    uint32_t length = htonl((uint32_t)(buffer->size - begun - HEADER_SIZE));

    if (!buffer->broken)
        memcpy(buffer->memory + buffer->start + begun, &length, sizeof length);
}

static uint32_t decode(const char *data)
{
    uint32_t encoded;

    memcpy(&encoded, data, sizeof encoded);
    return ntohl(encoded);
}

enum arrival take_message(struct buffer *buffer, size_t limit, struct message *message)
{
    if (buffer->size < HEADER_SIZE)
        return MESSAGE_PARTIAL;

    const char *header = buffer->memory + buffer->start;
    size_t length = decode(header);
    if (length > limit)
        return MESSAGE_TOO_LONG;
    if (length > buffer->size - HEADER_SIZE)
        return MESSAGE_PARTIAL;

    *message = (struct message){
        .type = (int)decode(header + NUMBER_SIZE),
        .rest = header + HEADER_SIZE,
        .size = length,
    };
    buffer_drop(buffer, HEADER_SIZE + length);
    return MESSAGE_WHOLE;
}

static const char *take(struct message *message, size_t size)
{
    const char *field = message->rest;

    if (message->malformed || size > message->size) {
        message->malformed = true;
        return NULL;
    }
    message->rest += size;
    message->size -= size;
    return field;
}

int32_t take_number(struct message *message, int32_t least, int32_t most)
{
    const char *field = take(message, NUMBER_SIZE);
    int32_t number = field ? (int32_t)decode(field) : least;

    if (number >= least && number <= most)
        return number;
    message->malformed = true;
    return least;
}

const void *take_bytes(struct message *message, size_t limit, size_t *size)
{
    size_t count = (size_t)take_number(message, 0, (int32_t)limit);
    const char *field = take(message, count);

    *size = field ? count : 0;
    return field ? field : "";
}

void take_exactly(struct message *message, void *data, size_t size)
{
    size_t taken;
    const void *field = take_bytes(message, size, &taken);

    memcpy(data, field, taken);
    message->malformed |= taken != size;
}

const char *take_text(struct message *message, size_t limit)
{
    size_t size;
    const char *text = take_bytes(message, limit + 1, &size);

    if (size > 0 && strnlen(text, size) == size - 1)
        return text;
    message->malformed = true;
    return "";
}

void put_message(struct buffer *buffer, const struct message *message)
{
    size_t begun = begin_message(buffer, message->type);

    buffer_add(buffer, message->rest, message->size);
    end_message(buffer, begun);
}

size_t begin_envelope(struct buffer *buffer, int type, int32_t number, int inner_type)
{
    size_t begun = begin_message(buffer, type);

    put_number(buffer, number);
    put_number(buffer, inner_type);
    return begun;
}

int32_t open_envelope(struct message *message, int32_t least, int32_t most)
{
    int32_t number = take_number(message, least, most);

    message->type = take_number(message, 0, INT32_MAX);
    return number;
}

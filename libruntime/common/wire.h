/* Messages on a byte stream: between mpiexec and a daemon, and between a daemon and a rank.
 *
 * A message is its body's length, its type, and the body. Numbers are 32 bits, big-endian. Bytes
 * follow their count, and a text is bytes that end in their only zero. */
#ifndef RUNTIME_WIRE_H
#define RUNTIME_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A queue of bytes. Zero it to begin. After a failed allocation it is `broken`, and stays so. */
struct buffer {
    char *memory;
    size_t start;
    size_t size;
    size_t capacity;
    bool broken;
};

static inline char *buffer_data(const struct buffer *buffer)
{
    return buffer->memory ? buffer->memory + buffer->start : NULL;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_drop(struct buffer *buffer, size_t size);
void buffer_free(struct buffer *buffer);

/* Writing: begin, put the fields, and end with what `begin_message` gave. */
size_t begin_message(struct buffer *buffer, int type);
void put_number(struct buffer *buffer, int32_t number);
void put_bytes(struct buffer *buffer, const void *data, size_t size);
void put_text(struct buffer *buffer, const char *text);
void end_message(struct buffer *buffer, size_t begun);

/* Reading: a field that is missing or out of range makes the message `malformed`, and reads as
 * the least value allowed, or as empty. So take all the fields, and then check once. */
struct message {
    int type;
    const char *rest;
    size_t size;
    bool malformed;
};

enum arrival {
    MESSAGE_WHOLE,
    MESSAGE_PARTIAL,
    MESSAGE_TOO_LONG,
};

/* Writes what is left of a message that was read. */
void put_message(struct buffer *buffer, const struct message *message);

/* An envelope is a message that holds a number and another message. Opening it gives the number,
 * and leaves the inner message. */
size_t begin_envelope(struct buffer *buffer, int type, int32_t number, int inner_type);
int32_t open_envelope(struct message *message, int32_t least, int32_t most);

/* Takes the first message off a buffer. Its body lasts until the buffer is next added to. */
enum arrival take_message(struct buffer *buffer, size_t limit, struct message *message);

int32_t take_number(struct message *message, int32_t least, int32_t most);
const void *take_bytes(struct message *message, size_t limit, size_t *size);
void take_exactly(struct message *message, void *data, size_t size);
const char *take_text(struct message *message, size_t limit);

#endif

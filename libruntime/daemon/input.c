#include "daemon/input.h"

#include "daemon/node.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct reader {
    int descriptor;
    size_t written; /* of the chunk */
    struct event *writable;
    LIST_ENTRY(reader) link;
};

static LIST_HEAD(, reader) readers;
static char chunk[INPUT_CHUNK];
static size_t chunk_size;
static int busy_readers;

static void close_reader(struct reader *reader)
{
    LIST_REMOVE(reader, link);
    event_free(reader->writable);
    close(reader->descriptor);
    free(reader);
}

static void on_writable(int descriptor, short what, void *context)
{
    struct reader *reader = context;
    ssize_t size = write(descriptor, chunk + reader->written, chunk_size - reader->written);

    (void)what;
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;

    if (size < 0) {
        close_reader(reader);
    } else {
        reader->written += (size_t)size;
        if (reader->written < chunk_size)
            return;
        event_del(reader->writable);
    }

    if (--busy_readers == 0)
        send_number(&node.upstream, STREAM_INPUT_TAKEN, !LIST_EMPTY(&readers));
}

int open_input(void)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    fcntl(ends[1], F_SETFL, O_NONBLOCK);

    struct reader *reader = need(calloc(1, sizeof *reader));
    reader->descriptor = ends[1];
    reader->writable = new_watch(ends[1], EV_WRITE, on_writable, reader);
    LIST_INSERT_HEAD(&readers, reader, link);
    return ends[0];
}

bool take_input(struct message *message)
{
    size_t size;
    const char *data = take_bytes(message, INPUT_CHUNK, &size);
    struct reader *next;

    if (message->malformed || busy_readers > 0)
        return false;
    memcpy(chunk, data, size);
    chunk_size = size;

    for (struct reader *reader = LIST_FIRST(&readers); reader; reader = next) {
        next = LIST_NEXT(reader, link);

        if (size == 0) {
            close_reader(reader);
        } else {
            reader->written = 0;
            event_add(reader->writable, NULL);
            busy_readers++;
        }
    }
    return true;
}

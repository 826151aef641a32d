#include "launch/channel.h"

#include "common/local_socket.h"
#include "launch/protocol.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

static void shut(struct channel *channel, bool misbehaved)
{
    event_del(channel->readable);
    event_del(channel->writable);
    close(channel->input);
    if (channel->output != channel->input)
        close(channel->output);

    channel->is_open = false;
    channel->misbehaved = misbehaved;
    channel->on_close(channel->context);
}

void close_channel(struct channel *channel)
{
    shut(channel, false);
}

static void skip_noise(struct channel *channel)
{
    const char *noise = buffer_data(&channel->received);
    size_t length = strlen(channel->marker);
    const char *marker = memmem(noise, channel->received.size, channel->marker, length);

    if (marker) {
        buffer_drop(&channel->received, (size_t)(marker - noise) + length);
        channel->marker = NULL;
        flush_channel(channel);
    }
}

static bool handle_received(struct channel *channel)
{
    struct message message;
    enum arrival arrival;

    if (channel->marker)
        skip_noise(channel);
    if (channel->marker)
        return channel->received.size <= NOISE_LIMIT;

    while ((arrival = take_message(&channel->received, channel->limit, &message)) == MESSAGE_WHOLE)
        if (!channel->on_message(channel->context, &message))
            return false;
    return arrival == MESSAGE_PARTIAL;
}

/* Gives whether there may be more. */
static bool read_once(struct channel *channel)
{
    static char data[128 << 10];
    ssize_t size = read(channel->input, data, sizeof data);

    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return false;

    channel->has_heard = true;
    if (size > 0)
        buffer_add(&channel->received, data, (size_t)size);
    if (channel->received.broken)
        exit_for_lack_of_memory();

    if (size > 0 && handle_received(channel))
        return true;
    shut(channel, size > 0);
    return false;
}

void drain_channel(struct channel *channel)
{
    while (read_once(channel))
        continue;
}

static void on_readable(int descriptor, short what, void *channel)
{
    (void)descriptor;
    (void)what;
    read_once(channel);
}

/* A failed write is not reported: the reading side sees the end, after any last words. */
void flush_channel(struct channel *channel)
{
    struct buffer *sending = &channel->sending;

    if (sending->broken)
        exit_for_lack_of_memory();

    if (channel->is_open && channel->marker && channel->awaits_marker)
        return;

    ssize_t size = 0;
    if (channel->is_open && sending->size > 0)
        size = write(channel->output, buffer_data(sending), sending->size);

    if (!channel->is_open || (size < 0 && errno != EAGAIN && errno != EINTR))
        buffer_drop(sending, sending->size);
    else if (size > 0)
        buffer_drop(sending, (size_t)size);

    if (sending->size > 0)
        event_add(channel->writable, NULL);
    else
        event_del(channel->writable);
}

static void on_writable(int descriptor, short what, void *channel)
{
    (void)descriptor;
    (void)what;
    flush_channel(channel);
}

void open_channel(struct channel *channel)
{
    evutil_make_socket_nonblocking(channel->input);
    if (channel->output != channel->input)
        evutil_make_socket_nonblocking(channel->output);

    channel->is_open = true;
    channel->readable = new_watch(channel->input, EV_READ, on_readable, channel);
    channel->writable = new_watch(channel->output, EV_WRITE, on_writable, channel);
    event_add(channel->readable, NULL);
}

void free_channel(struct channel *channel)
{
    event_free(channel->readable);
    event_free(channel->writable);
    buffer_free(&channel->sending);
    buffer_free(&channel->received);
}

void send_message(struct channel *channel, size_t begun)
{
    end_message(&channel->sending, begun);
    flush_channel(channel);
}

void send_number(struct channel *channel, int type, int32_t number)
{
    size_t begun = begin_message(&channel->sending, type);

    put_number(&channel->sending, number);
    send_message(channel, begun);
}

void send_empty(struct channel *channel, int type)
{
    send_message(channel, begin_message(&channel->sending, type));
}

void send_with_descriptor(struct channel *channel, size_t begun, int descriptor)
{
    struct buffer *sending = &channel->sending;

    end_message(sending, begun);

    /* Should this fail, the message goes without the descriptor, and the receiver says so. */
    ssize_t size = send_with_file(channel->output, buffer_data(sending), sending->size, descriptor);
    if (size > 0)
        buffer_drop(sending, (size_t)size);
    flush_channel(channel);
}

void finish_channel(struct channel *channel)
{
    for (flush_channel(channel); channel->sending.size > 0; flush_channel(channel))
        poll(&(struct pollfd){.fd = channel->output, .events = POLLOUT}, 1, -1);
}

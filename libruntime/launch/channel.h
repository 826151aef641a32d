/* Messages over a byte stream, in the event loop. Nothing here waits for the other end. */
#ifndef RUNTIME_LAUNCH_CHANNEL_H
#define RUNTIME_LAUNCH_CHANNEL_H

#include "common/wire.h"
#include "launch/support.h"

struct channel {
    /* Set these, zero the rest, and open it. */
    int input;
    int output;
    size_t limit;
    const char *marker; /* what must come first, or NULL; NULL once it has come */
    bool awaits_marker; /* nothing is sent until then, since a shell might read it */
    void *context;
    bool (*on_message)(void *context, struct message *message); /* false breaks the channel off */
    void (*on_close)(void *context);                            /* may free the channel */

    bool is_open;
    bool has_heard;         /* set whenever bytes arrive */
    bool misbehaved;        /* it closed because of what arrived */
    struct buffer sending;  /* put messages here */
    struct buffer received; /* the noise, if the marker never came */
    struct event *readable;
    struct event *writable;
};

void open_channel(struct channel *channel);
void close_channel(struct channel *channel); /* as if the other end had */
void free_channel(struct channel *channel);

/* Handles what has arrived, now. The channel may be gone afterwards. */
void drain_channel(struct channel *channel);

/* Ends the message that is being put, and sends all that there is as soon as possible. */
void send_message(struct channel *channel, size_t begun);
void send_number(struct channel *channel, int type, int32_t number);
void send_empty(struct channel *channel, int type);
void flush_channel(struct channel *channel);

/* Like send_message, and passes a descriptor along. Only for the first message on a socket. */
void send_with_descriptor(struct channel *channel, size_t begun, int descriptor);

/* Waits until everything is written, or cannot be. */
void finish_channel(struct channel *channel);

#endif

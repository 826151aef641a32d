#include "head/input.h"

#include "launch/protocol.h"
#include "launch/support.h"

#include <errno.h>
#include <unistd.h>

enum {
    BACKGROUND_PAUSE_MILLISECONDS = 200
};

static void (*deliver)(const char *data, size_t size);
static struct event *readable;
static struct event *pause_timer;

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDIN_FILENO);

    return foreground > 0 && foreground != getpgrp();
}

static void on_readable(int descriptor, short what, void *context)
{
    static char data[INPUT_CHUNK];
    ssize_t size = read(descriptor, data, sizeof data);

    (void)what;
    (void)context;
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    event_del(readable);

    /* What was typed is for the shell. No signal says when a running job comes to the fore. */
    if (size < 0 && is_in_background())
        start_timer(pause_timer, BACKGROUND_PAUSE_MILLISECONDS);
    else
        deliver(data, size > 0 ? (size_t)size : 0);
}

static void on_pause_over(int descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    (void)context;
    event_add(readable, NULL);
}

void request_input(void (*new_deliver)(const char *data, size_t size))
{
    if (!readable) {
        readable = new_watch(STDIN_FILENO, EV_READ, on_readable, NULL);
        pause_timer = new_timer(on_pause_over, NULL);
    }
    deliver = new_deliver;
    event_add(readable, NULL);
}

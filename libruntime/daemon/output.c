#include "daemon/output.h"

#include "daemon/ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* Enough to empty a pipe or a terminal, and a bound should a writer be out of reach. */
enum {
    DRAINING_READS = 64
};

static TAILQ_HEAD(, output) stalled = TAILQ_HEAD_INITIALIZER(stalled);
static int64_t credit = OUTPUT_WINDOW;
static int open_count;

static void send_held(struct output *output, size_t size)
{
    struct buffer *sending = &node.upstream.sending;

    if (size == 0)
        return;

    size_t begun = begin_message(sending, STREAM_OUTPUT);
    put_number(sending, output->rank);
    put_number(sending, output->stream);
    put_bytes(sending, buffer_data(&output->lines.held), size);
    send_message(&node.upstream, begun);

    credit -= (int64_t)size;
    buffer_drop(&output->lines.held, size);
    if (output->lines.held.size == 0 && output->lines.held.capacity > STDIO_BLOCK)
        buffer_free(&output->lines.held);
    event_del(output->timer);
}

static void resume(struct output *output)
{
    TAILQ_REMOVE(&stalled, output, stalled);
    output->is_stalled = false;
    event_add(output->readable, NULL);
}

static void close_output(struct output *output)
{
    send_held(output, output->lines.held.size);
    if (output->is_stalled)
        resume(output);

    event_free(output->readable);
    event_free(output->timer);
    buffer_free(&output->lines.held);
    close(output->descriptor);

    output->is_open = false;
    open_count--;
    stop_when_finished();
}

/* The wait counts from the line's first byte, so that a row of dots shows as it grows. */
static void time_unfinished_line(struct output *output)
{
    int patience = output->is_terminal ? PROMPT_MILLISECONDS : output->lines.patience;

    if (output->lines.held.size == 0 || patience == WAIT_FOR_THE_REST)
        event_del(output->timer);
    else if (!evtimer_pending(output->timer, NULL))
        start_timer(output->timer, patience);
}

/* Gives whether it got anything. A terminal's end is the error EIO. */
static bool read_once(struct output *output)
{
    static char data[1 << 20];
    ssize_t size = read(output->descriptor, data, sizeof data);

    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return false;
    if (size <= 0) {
        close_output(output);
        return false;
    }

    size_t ready = add_to_lines(&output->lines, data, (size_t)size);
    if (output->lines.held.broken)
        exit_for_lack_of_memory();
    send_held(output, ready);
    time_unfinished_line(output);
    return true;
}

static void stall(struct output *output)
{
    event_del(output->readable);
    event_del(output->timer);
    output->is_stalled = true;
    TAILQ_INSERT_TAIL(&stalled, output, stalled);
}

static void on_readable(int descriptor, short what, void *output)
{
    (void)descriptor;
    (void)what;

    if (credit > 0)
        read_once(output);
    else
        stall(output);
}

/* The rest may be in the pipe already, if it was the daemon that had to wait for a CPU. */
static void on_timer(int descriptor, short what, void *context)
{
    struct output *output = context;
    int64_t credit_before = credit;

    (void)descriptor;
    (void)what;
    if (credit <= 0 && !output->is_stalled)
        stall(output);
    if (output->is_stalled)
        return;

    read_once(output);
    if (output->is_open && credit == credit_before &&
        (output->is_terminal || output->lines.patience != WAIT_FOR_THE_REST))
        send_held(output, output->lines.held.size);
}

/* In the order in which they stalled, so that no rank starves. */
void add_output_credit(int bytes)
{
    credit += bytes;

    while (credit > 0 && !TAILQ_EMPTY(&stalled)) {
        struct output *output = TAILQ_FIRST(&stalled);

        resume(output);
        time_unfinished_line(output);
        read_once(output);
    }
}

/* The terminal passes bytes unchanged: the user's own does what is to be done to newlines. */
static bool open_terminal(int ends[2])
{
    struct winsize window = {
        .ws_row = (unsigned short)node.plan.terminal_rows,
        .ws_col = (unsigned short)node.plan.terminal_columns,
    };
    struct termios modes;

    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[0] < 0)
        return false;

    const char *name = grantpt(ends[0]) == 0 && unlockpt(ends[0]) == 0 ? ptsname(ends[0]) : NULL;
    ends[1] = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    if (ends[1] < 0) {
        close(ends[0]);
        return false;
    }

    if (tcgetattr(ends[1], &modes) == 0) {
        modes.c_oflag &= ~(tcflag_t)OPOST;
        tcsetattr(ends[1], TCSANOW, &modes);
    }
    ioctl(ends[1], TIOCSWINSZ, &window);
    return true;
}

int open_output(struct output *output, int rank, int stream)
{
    int ends[2];
    bool is_terminal = stream == STDOUT_FILENO && node.plan.has_terminal && open_terminal(ends);

    if (!is_terminal && pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);

    *output = (struct output){
        .is_open = true,
        .rank = rank,
        .stream = stream,
        .descriptor = ends[0],
        .is_terminal = is_terminal,
        .readable = new_watch(ends[0], EV_READ, on_readable, output),
        .timer = new_timer(on_timer, output),
    };
    event_add(output->readable, NULL);
    open_count++;
    return ends[1];
}

int open_output_count(void)
{
    return open_count;
}

void hurry_output(struct output *output)
{
    for (int reads = 0; output->is_open && credit > 0 && reads < DRAINING_READS; reads++) {
        if (!read_once(output) && output->is_open) {
            send_held(output, output->lines.held.size);
            return;
        }
    }
}

void finish_output(struct output *output)
{
    for (int reads = 0; output->is_open && reads < DRAINING_READS && read_once(output); reads++)
        continue;

    if (output->is_open)
        close_output(output);
}

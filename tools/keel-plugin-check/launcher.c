/* Checks of a launcher. The daemon that it starts greets, and then echoes whatever it is sent. */
#include "launcher.h"

#include "witness.h"

#include <keel/launcher.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MARKER "<keel-plugin-check>"
#define STREAM_SIZE ((size_t)1 << 20)

/* The byte after the marker. */
enum finding {
    ALL_IS_WELL = '.',
    WORDS_HAVE_CHANGED = 'w',
    SIGNALS_ARE_BLOCKED = 's',
};

/* The daemon's first word. */
#define ECHO "echo"
#define QUIT "quit"
#define WAIT "wait" /* it greets only once it has been sent a byte */

static const char *const awkward_words[] = {"two words", "", "'\"", "$HOME", "*", "a;b", "\\", "!"};

static const char *role;
static struct keel_stream stream;

static bool write_all(int descriptor, const char *bytes, size_t size)
{
    for (ssize_t written; size > 0; bytes += written, size -= (size_t)written)
        if ((written = write(descriptor, bytes, size)) < 0)
            return false;
    return true;
}

static int converse(int input, int output, enum finding finding)
{
    char bytes[4096];
    ssize_t size;

    if (strcmp(role, WAIT) == 0 && read(input, bytes, 1) != 1)
        return EXIT_FAILURE;

    dprintf(output, MARKER "%c", finding);
    while (strcmp(role, QUIT) != 0 && (size = read(input, bytes, sizeof bytes)) > 0)
        if (!write_all(output, bytes, (size_t)size))
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

static int serve(int from_launcher, int to_launcher)
{
    return converse(from_launcher, to_launcher, ALL_IS_WELL);
}

static bool are_intact(char **words)
{
    for (size_t index = 0; index < COUNT_OF(awkward_words); index++, words++)
        if (!*words || strcmp(*words, awkward_words[index]) != 0)
            return false;
    return !*words;
}

int act_as_daemon(char **words)
{
    sigset_t blocked;

    role = *words ? *words++ : ECHO;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    return converse(STDIN_FILENO, STDOUT_FILENO,
                    !are_intact(words)               ? WORDS_HAVE_CHANGED
                    : sigismember(&blocked, SIGTERM) ? SIGNALS_ARE_BLOCKED
                                                     : ALL_IS_WELL);
}

static void check_descriptor(int descriptor, const char *name)
{
    int flags = fcntl(descriptor, F_GETFD);

    expect(flags >= 0 && descriptor > STDERR_FILENO, "the stream's %s is not its own, or not open",
           name);
    expect(flags & FD_CLOEXEC, "the stream's %s is not closed on exec", name);
}

/* The driver's question stays unblocked. */
static bool call_start(const struct keel_launcher *launcher,
                       const struct keel_destination *destination, struct keel_error *error)
{
    sigset_t blocked;
    sigset_t before;

    sigfillset(&blocked);
    sigdelset(&blocked, SIGUSR1);
    sigprocmask(SIG_BLOCK, &blocked, &before);

    const char *outer = enter("start");
    bool has_started = launcher->start(destination, &stream, error);
    leave(outer);

    sigprocmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

static bool try_launch(const char *program, const char *daemon_role, struct keel_error *error)
{
    const struct keel_launcher *launcher = load_plugin();
    const char *command[3 + COUNT_OF(awkward_words) + 1] = {program, DAEMON_OPTION, daemon_role};
    const char *hosts = request.hosts ? request.hosts : "localhost";
    char host[256];
    struct keel_destination destination = {
        .size = sizeof destination,
        .host = host,
        .is_here = !request.hosts,
        .command = command,
        .serve = serve,
        .user = "",
        .outage_seconds = 20,
    };

    snprintf(host, sizeof host, "%.*s", (int)strcspn(hosts, ",:"), hosts);
    memcpy(command + 3, awkward_words, sizeof awkward_words);
    role = daemon_role;
    signal(SIGPIPE, SIG_IGN);

    doing("starting a daemon on %s", host);
    const char *outer = enter("reaches");
    if (!launcher->reaches(&destination))
        skip("it does not reach %s from here; see --host", host);
    leave(outer);

    if (call_start(launcher, &destination, error))
        return true;
    expect(*error->text, "start fails, and gives no reason");
    return false;
}

static void launch(const char *daemon_role)
{
    struct keel_error error = {""};

    expect(try_launch(own_path(), daemon_role, &error), "start fails: %s", error.text);
    check_descriptor(stream.from_daemon, "from_daemon");
    check_descriptor(stream.to_daemon, "to_daemon");
    if (stream.complaints)
        check_descriptor(stream.complaints, "complaints");
}

/* -1 at the stream's end. */
static int read_byte(void)
{
    unsigned char byte;
    ssize_t size;

    do {
        poll(&(struct pollfd){.fd = stream.from_daemon, .events = POLLIN}, 1, -1);
        size = read(stream.from_daemon, &byte, 1);
    } while (size < 0 && (errno == EAGAIN || errno == EINTR));
    return size == 1 ? byte : -1;
}

static _Noreturn void report_early_end(void)
{
    char said[600] = "";

    if (stream.complaints && fcntl(stream.complaints, F_SETFL, O_NONBLOCK) == 0)
        (void)!read(stream.complaints, said, sizeof said - 1);
    wrong("the stream closes before the daemon has spoken%s%s", *said ? ": " : "", said);
}

static int await_greeting(void)
{
    doing("waiting for the daemon's first words");
    for (size_t matched = 0; matched < strlen(MARKER);) {
        int byte = read_byte();

        if (byte < 0)
            report_early_end();
        matched = byte == MARKER[matched] ? matched + 1 : byte == MARKER[0];
    }
    return read_byte();
}

static void hang_up(void)
{
    close(stream.to_daemon);
    if (stream.from_daemon != stream.to_daemon)
        close(stream.from_daemon);

    doing("waiting for the stream's process to end, after the stream was closed");
    expect(stream.process == 0 || waitpid(stream.process, NULL, 0) == stream.process,
           "the stream's process is not a child that the caller can reap");
}

static void check_start(void)
{
    launch(ECHO);

    int finding = await_greeting();

    expect(finding != WORDS_HAVE_CHANGED, "the command's words change on the way; quote them");
    expect(finding != SIGNALS_ARE_BLOCKED, "the daemon starts with signals blocked");
    hang_up();
}

static void check_patience(void)
{
    launch(WAIT);
    expect(write_all(stream.to_daemon, "!", 1), "cannot write to the daemon: %m");
    await_greeting();
    hang_up();
}

static void check_stream(void)
{
    char *sent = allocate(STREAM_SIZE);
    char *echoed = allocate(STREAM_SIZE);
    size_t written = 0;

    launch(ECHO);
    await_greeting();
    fill_bytes(sent, STREAM_SIZE, 0);
    fcntl(stream.to_daemon, F_SETFL, O_NONBLOCK);

    for (size_t received = 0; received < STREAM_SIZE;) {
        struct pollfd ends[] = {{stream.from_daemon, POLLIN, 0}, {stream.to_daemon, POLLOUT, 0}};
        ssize_t size;

        doing("waiting for an echo, of which %zu of %zu bytes have come", received, written);
        poll(ends, written < STREAM_SIZE ? 2 : 1, -1);
        if (ends[1].revents &&
            (size = write(ends[1].fd, sent + written, STREAM_SIZE - written)) > 0)
            written += (size_t)size;
        if (!ends[0].revents)
            continue;

        size = read(ends[0].fd, echoed + received, STREAM_SIZE - received);
        expect(size > 0, "the stream ends after %zu bytes", received);
        expect(memcmp(echoed + received, sent + received, (size_t)size) == 0,
               "the stream changes bytes, as a terminal would");
        received += (size_t)size;
    }

    hang_up();
    free(echoed);
    free(sent);
}

static void check_ending(void)
{
    launch(QUIT);
    await_greeting();

    doing("waiting for the stream to close, after the daemon has ended");
    expect(read_byte() < 0, "the stream has bytes that the daemon did not write");
    hang_up();
}

/* A launcher that forks the daemon never runs the command, and then that daemon quits. */
static void check_failure(void)
{
    struct keel_error error = {""};

    if (!try_launch("/nonexistent/daemon", QUIT, &error))
        return;

    doing("waiting for the stream to close, since the command does not exist");
    while (read_byte() >= 0)
        continue;
    hang_up();
}

const struct check launcher_checks[] = {
    {"load", "the plugin loads, and its table is whole", check_load, ALONE, .is_basic = true},
    {"start", "the daemon starts as it was asked to, and ends with its stream", check_start, ALONE,
     .is_basic = true},
    {"patience", "start does not wait for the daemon", check_patience, .stage = ALONE},
    {"stream", "every byte passes unchanged, both ways", check_stream, .stage = ALONE},
    {"ending", "the stream closes when the daemon ends", check_ending, .stage = ALONE},
    {"failure", "a failed start gives a reason, or closes the stream", check_failure,
     .stage = ALONE},
    {0},
};

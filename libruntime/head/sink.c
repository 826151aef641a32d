#include "head/sink.h"

#include "launch/support.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uthash.h>

struct entry {
    struct sink sink;
    size_t counted; /* its part of `unwritten` */
    UT_hash_handle hh;
};

static const struct sink_listener *listener;
static struct entry *files;
static size_t unwritten;

void listen_to_sinks(const struct sink_listener *new_listener)
{
    listener = new_listener;
}

static void fail(struct sink *sink, int cause)
{
    sink->has_failed = true;
    if (listener)
        listener->on_failure(sink->name, cause);
}

/* Other processes share the open file, so it cannot be made nonblocking. But a pipe that polls as
 * writable takes PIPE_BUF bytes at once, and in one piece: so stop at the end of a line. */
static size_t next_piece(const struct sink *sink)
{
    const char *data = buffer_data(&sink->pending);

    if (sink->is_regular || sink->pending.size <= PIPE_BUF)
        return sink->pending.size;

    const char *end = memrchr(data, '\n', PIPE_BUF);
    return end ? (size_t)(end - data) + 1 : PIPE_BUF;
}

static bool is_ready(const struct sink *sink)
{
    struct pollfd file = {.fd = sink->descriptor, .events = POLLOUT};

    return sink->is_regular || poll(&file, 1, listener ? 0 : -1) > 0;
}

static void write_pending(struct sink *sink)
{
    while (sink->pending.size > 0 && !sink->has_failed && is_ready(sink)) {
        ssize_t size = write(sink->descriptor, buffer_data(&sink->pending), next_piece(sink));

        if (size < 0 && (errno == EAGAIN || errno == EINTR))
            return;
        if (size < 0)
            fail(sink, errno);
        else
            buffer_drop(&sink->pending, (size_t)size);
    }
    if (sink->has_failed)
        buffer_drop(&sink->pending, sink->pending.size);
}

static void on_writable(int descriptor, short what, void *sink)
{
    (void)descriptor;
    (void)what;
    flush_sink(sink);
    listener->on_written();
}

void flush_sink(struct sink *sink)
{
    struct entry *entry = (struct entry *)sink;

    if (sink->pending.broken)
        exit_for_lack_of_memory();
    write_pending(sink);

    unwritten += sink->pending.size - entry->counted;
    entry->counted = sink->pending.size;

    if (sink->pending.size > 0 && !sink->writable && listener)
        sink->writable = new_watch(sink->descriptor, EV_WRITE, on_writable, sink);
    if (sink->writable && sink->pending.size > 0)
        event_add(sink->writable, NULL);
    else if (sink->writable)
        event_del(sink->writable);
}

size_t unwritten_bytes(void)
{
    return unwritten;
}

static struct stat open_sink(struct sink *sink, int descriptor, const char *name)
{
    struct stat status = {0};

    fstat(descriptor, &status);
    sink->name = name;
    sink->descriptor = descriptor;
    sink->is_regular = S_ISREG(status.st_mode);
    return status;
}

struct sink *standard_sink(int descriptor)
{
    static struct entry output;
    static struct entry errors;
    static bool are_the_same;

    if (!output.sink.name) {
        struct stat first = open_sink(&output.sink, STDOUT_FILENO, "stdout");
        struct stat second = open_sink(&errors.sink, STDERR_FILENO, "stderr");

        are_the_same = first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    }
    return descriptor == STDOUT_FILENO || are_the_same ? &output.sink : &errors.sink;
}

static int create_with_folders(char *path)
{
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
}

struct sink *file_sink(const char *path)
{
    struct entry *entry;

    HASH_FIND_STR(files, path, entry);
    if (entry)
        return &entry->sink;

    char *name = need(strdup(path));
    entry = need(calloc(1, sizeof *entry));
    HASH_ADD_KEYPTR(hh, files, name, strlen(name), entry);

    int descriptor = create_with_folders(name);
    int cause = errno;

    open_sink(&entry->sink, descriptor, name);
    if (descriptor < 0)
        fail(&entry->sink, cause);
    return &entry->sink;
}

#include "faulty.h"

#include <keel/launcher.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

static const struct keel_launcher *sound;

/* Runs the command on this machine, and keeps the daemon's end of the stream. */
static bool start_carelessly(const struct keel_destination *destination, struct keel_stream *stream)
{
    int ends[2];

    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    *stream = (struct keel_stream){ends[0], ends[0], fork(), 0};
    if (stream->process > 0)
        return true;

    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    if (is("splits-words"))
        execl("/bin/sh", "sh", "-c", "exec \"$0\" $1 $2 $3", destination->command[0],
              destination->command[1], destination->command[2], destination->command[3], NULL);
    execv(destination->command[0], (char **)destination->command);
    _exit(127);
}

static bool start(const struct keel_destination *destination, struct keel_stream *stream,
                  struct keel_error *error)
{
    misbehave();
    if (is("careless") || is("splits-words"))
        return start_carelessly(destination, stream);
    if (is("fails-silently") || !sound->start(destination, stream, error))
        return false;

    if (is("leaks"))
        fcntl(stream->from_daemon, F_SETFD, 0);
    if (is("waits"))
        while (poll(&(struct pollfd){stream->from_daemon, POLLIN, 0}, 1, -1) < 0)
            continue;
    return true;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static struct keel_launcher table;
    static const struct keel_plugin plugin = {sizeof plugin, "launcher", "faulty", &table};

    sound = sound_operations(host);
    table = *sound;
    table.start = start;
    if (is("older"))
        table.size = offsetof(struct keel_launcher, nests);
    return &plugin;
}

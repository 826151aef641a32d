/* Runs the daemon on this machine, in a fork of the caller. */
#include <keel/launcher.h>

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool reaches(const struct keel_destination *destination)
{
    return destination->is_here;
}

static bool start(const struct keel_destination *destination, struct keel_stream *stream,
                  struct keel_error *error)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return keel_fail(error, "cannot make a socket pair: %s", strerror(errno));

    pid_t daemon = fork();
    if (daemon < 0) {
        keel_fail(error, "cannot start a process: %s", strerror(errno));
        close(ends[0]);
        close(ends[1]);
        return false;
    }
    if (daemon == 0) {
        close(ends[0]);
        _exit(destination->serve(ends[1], ends[1]));
    }

    close(ends[1]);
    *stream = (struct keel_stream){.from_daemon = ends[0], .to_daemon = ends[0], .process = daemon};
    return true;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_launcher launcher = {sizeof launcher, reaches, start, .nests = false};
    static const struct keel_plugin plugin = {sizeof plugin, "launcher", "local", &launcher};

    (void)host;
    return &plugin;
}

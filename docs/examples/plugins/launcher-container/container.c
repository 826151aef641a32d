/* A launcher that takes hosts for the names of running containers, and has a setting. */
#include <keel/launcher.h>

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define WORD_LIMIT 64

static const struct keel_host *services;

static bool reaches(const struct keel_destination *destination)
{
    return !destination->is_here;
}

/* Runs the words with `end` as stdin and stdout. Gives 0, or the errno value of the failure. */
static int spawn(const char *const *words, int end, pid_t *process)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;

    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawnattr_setsigmask(&attributes, &none);

    posix_spawn_file_actions_init(&actions);
    int failure = posix_spawn_file_actions_adddup2(&actions, end, STDIN_FILENO);

    if (!failure)
        failure = posix_spawn_file_actions_adddup2(&actions, end, STDOUT_FILENO);
    if (!failure)
        failure = posix_spawnp(process, *words, &actions, &attributes, (char **)words, environ);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static bool start(const struct keel_destination *destination, struct keel_stream *stream,
                  struct keel_error *error)
{
    const char *engine = services->text_setting(services, "engine");
    const char *words[WORD_LIMIT + 1] = {engine, "exec", "-i", destination->host};
    int count = 4;
    int ends[2];

    for (const char *const *word = destination->command; *word; word++) {
        if (count == WORD_LIMIT)
            return keel_fail(error, "the daemon's command has too many words");
        words[count++] = *word;
    }

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return keel_fail(error, "cannot make a socket pair: %s", strerror(errno));

    services->log(services, KEEL_LOG_DEBUG, "entering %s through %s", destination->host, engine);
    *stream = (struct keel_stream){.from_daemon = ends[0], .to_daemon = ends[0]};
    int failure = spawn(words, ends[1], &stream->process);

    /* The stream can close only if the daemon alone has this end. */
    close(ends[1]);
    if (!failure)
        return true;

    close(ends[0]);
    return keel_fail(error, "cannot run \"%s\": %s; set launcher.container.engine", engine,
                     strerror(failure));
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_launcher launcher = {sizeof launcher, reaches, start, .nests = false};
    static const struct keel_plugin plugin = {sizeof plugin, "launcher", "container", &launcher};

    services = host;
    return &plugin;
}

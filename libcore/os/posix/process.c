#include <keel/os/process.h>

#include <spawn.h>

/* posix_spawn cannot set a limit, so the caller lowers its own for a moment. */
static int spawn_with(const struct keel_spawn *spawn, const posix_spawn_file_actions_t *actions,
                      pid_t *process)
{
    posix_spawnattr_t attributes;
    struct rlimit own_limit;
    sigset_t none;

    int failure = posix_spawnattr_init(&attributes);
    if (failure)
        return failure;

    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, spawn->set_signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);

    getrlimit(RLIMIT_NOFILE, &own_limit);
    setrlimit(RLIMIT_NOFILE, &spawn->descriptor_limit);
    failure = posix_spawn(process, spawn->path, actions, &attributes, spawn->arguments,
                          spawn->environment);
    setrlimit(RLIMIT_NOFILE, &own_limit);

    posix_spawnattr_destroy(&attributes);
    return failure;
}

int keel_os_spawn(const struct keel_spawn *spawn, pid_t *process)
{
    posix_spawn_file_actions_t actions;

    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;

    for (int stream = 0; stream < 3 && !failure; stream++)
        if (spawn->streams[stream] >= 0)
            failure = posix_spawn_file_actions_adddup2(&actions, spawn->streams[stream], stream);
    if (!failure)
        failure = spawn_with(spawn, &actions, process);

    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

void keel_os_adopt_orphans(void)
{
}

void keel_os_end_descendants(pid_t spared)
{
    (void)spared;
}

bool keel_os_is_stopped(pid_t process)
{
    (void)process;
    return false;
}

void keel_os_find_program(pid_t process, char *path, size_t size)
{
    (void)process, (void)size;
    *path = '\0';
}

void keel_os_let_peer_trace(int connection)
{
    (void)connection;
}

void keel_os_name_process(const char *name)
{
    (void)name;
}

#include <keel/os/process.h>

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Runs in the parent's memory, so it makes system calls and nothing else. */
static _Noreturn void become(const struct keel_spawn *spawn, pid_t parent, volatile int *failure)
{
    sigset_t none;

    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(127);

    for (int stream = 0; stream < 3; stream++)
        if (spawn->streams[stream] >= 0)
            dup2(spawn->streams[stream], stream);
    setrlimit(RLIMIT_NOFILE, &spawn->descriptor_limit);

    for (int number = 1; number < NSIG; number++)
        if (sigismember(spawn->set_signals, number) == 1)
            signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    execvpe(spawn->path, spawn->arguments, spawn->environment);
    *failure = errno;
    _exit(127);
}

/* This is posix_spawn, which has no way to ask for a signal at the parent's death. */
int keel_os_spawn(const struct keel_spawn *spawn, pid_t *process)
{
    volatile int failure = 0;
    pid_t parent = getpid();
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);

    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0)
        become(spawn, parent, &failure); // NOLINT(clang-analyzer-unix.Vfork)

    if (child < 0)
        failure = errno;
    else if (failure)
        waitpid(child, NULL, 0);
    else
        *process = child;

    sigprocmask(SIG_SETMASK, &before, NULL);
    return failure;
}

void keel_os_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool has_child(idtype_t type, pid_t process)
{
    siginfo_t state;

    return waitid(type, (id_t)process, &state, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* Gives whether there was any. A child's number is not reused until it is reaped. */
static bool end_children(pid_t spared)
{
    DIR *processes = opendir("/proc");
    bool found = false;

    if (!processes)
        return false;

    for (struct dirent *entry; (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);

        if (process > 0 && has_child(P_PID, process) && getsid(process) != spared &&
            kill(process, SIGKILL) == 0) {
            TEMP_FAILURE_RETRY(waitpid(process, NULL, 0));
            found = true;
        }
    }
    closedir(processes);
    return found;
}

void keel_os_end_descendants(pid_t spared)
{
    while (has_child(P_ALL, 0) && end_children(spared))
        continue;
}

/* The state follows the name, which is in brackets and may hold more of them. */
bool keel_os_is_stopped(pid_t process)
{
    char text[64];

    snprintf(text, sizeof text, "/proc/%d/stat", (int)process);
    FILE *file = fopen(text, "re");
    if (!file)
        return false;

    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);

    const char *state = strrchr(text, ')');
    return state && strncasecmp(state, ") t", 3) == 0;
}

void keel_os_find_program(pid_t process, char *path, size_t size)
{
    char link[32];

    snprintf(link, sizeof link, "/proc/%d/exe", (int)process);
    ssize_t length = readlink(link, path, size - 1);
    path[length > 0 ? length : 0] = '\0';
}

void keel_os_let_peer_trace(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0)
        prctl(PR_SET_PTRACER, peer.pid);
}

void keel_os_name_process(const char *name)
{
    prctl(PR_SET_NAME, name);
}

#include "info.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_SECONDS 30

struct verdict {
    bool reached;
    bool usable;
    struct keel_error why;
};

static _Noreturn void try_plugin(const struct keel_plugin_info *plugin, struct verdict *verdict)
{
    /* Whatever its libraries print must stay out of the report. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    signal(SIGSEGV, SIG_DFL);
    alarm(PATIENCE_SECONDS);

    verdict->usable = keel_try_plugin(plugin, &verdict->why);
    verdict->reached = true;
    _exit(0);
}

static bool await_verdict(const struct keel_plugin_info *plugin, struct verdict *verdict,
                          struct keel_error *why)
{
    int status = 0;

    fflush(stdout);
    pid_t child = fork();

    if (child < 0)
        return keel_fail(why, "cannot start a process to try it: %s", strerror(errno));
    if (child == 0)
        try_plugin(plugin, verdict);

    waitpid(child, &status, 0);
    if (!verdict->reached)
        return keel_fail(why, "%s: loading it ends the process (%s); reinstall or remove it",
                         plugin->library,
                         WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it calls exit");

    *why = verdict->why;
    return verdict->usable;
}

bool probe_plugin(const struct keel_plugin_info *plugin, struct keel_error *why)
{
    struct verdict *verdict =
        mmap(NULL, sizeof *verdict, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (verdict == MAP_FAILED)
        return keel_fail(why, "cannot try it: %s", strerror(errno));

    bool usable = await_verdict(plugin, verdict, why);

    munmap(verdict, sizeof *verdict);
    return usable;
}

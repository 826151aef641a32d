#include "attempt.h"

#include "witness.h"

#include <keel/core/paths.h>
#include <keel/core/settings.h>
#include <keel/os/process.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORD_LIMIT 256
#define TICKS_PER_SECOND 200

struct command {
    char *words[WORD_LIMIT + 1];
    int count;
};

__attribute__((format(printf, 2, 3))) static void add(struct command *command, const char *format,
                                                      ...)
{
    va_list arguments;

    expect(command->count < WORD_LIMIT, "keel-plugin-check: the launcher has too many words");
    va_start(arguments, format);
    expect(vasprintf(&command->words[command->count++], format, arguments) >= 0,
           "keel-plugin-check: out of memory");
    va_end(arguments);
}

const char *own_path(void)
{
    static char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/keel-plugin-check", keel_folder(KEEL_BINDIR));
    return path;
}

static void add_mpiexec(struct command *command, const struct check *check)
{
    add(command, "%s/mpiexec", keel_folder(KEEL_BINDIR));
    add(command, "-n");
    add(command, "%d", check->ranks ? check->ranks : request.ranks);

    if (request.hosts && !check->nodes) {
        add(command, "--host=%s", request.hosts);
        add(command, "--map-by=node");
        add(command, "--oversubscribe");
    }
}

/* What the plugin declines goes to p2p. The log tells whether it took anything. */
static void add_program(struct command *command, const struct check *check)
{
    add(command, "KEEL_COLLECTIVE=%s,p2p", request.plugin->name);
    add(command, "KEEL_LOG=collective=debug");
    if (check->nodes)
        add(command, "PRETEND_NODES=%s", check->nodes);

    add_mpiexec(command, check);
    add(command, "%s/keel/check/%s", keel_folder(KEEL_LIBDIR), check->program);
}

static void add_choice(struct command *command)
{
    for (const struct keel_setting *setting = NULL; (setting = keel_next_setting(setting));)
        if (strcmp(setting->name, request.plugin->kind) == 0)
            add(command, "%s=%s", setting->variable, request.plugin->name);
}

static void add_self(struct command *command, const struct check *check)
{
    bool is_guest = check->stage == AS_GUEST && request.launcher;

    add_choice(command);
    if (check->stage == IN_JOB)
        add_mpiexec(command, check);
    for (char **word = request.launcher; is_guest && *word; word++)
        add(command, "%s", *word);

    add(command, "%s", own_path());
    add(command, "--perform=%s", check->name);
    if (request.hosts)
        add(command, "--host=%s", request.hosts);
    add(command, "%s.%s", request.plugin->kind, request.plugin->name);

    if (is_guest) {
        add(command, "--");
        add(command, "%s", request.launcher[0]);
    }
}

static pid_t start(const struct command *command, FILE *output)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    sigset_t no_signals;
    struct keel_spawn spawn = {
        .path = command->words[0],
        .arguments = command->words,
        .environment = environ,
        .streams = {nothing, fileno(output), fileno(output)},
        .set_signals = &no_signals,
    };
    pid_t process;

    sigemptyset(&no_signals);
    getrlimit(RLIMIT_NOFILE, &spawn.descriptor_limit);
    errno = keel_os_spawn(&spawn, &process);
    expect(errno == 0, "keel-plugin-check: cannot run %s: %m", spawn.path);

    close(nothing);
    return process;
}

static bool ends_within(int seconds, pid_t process, int *wait_status)
{
    for (int tick = 0; tick < seconds * TICKS_PER_SECOND; tick++) {
        if (waitpid(process, wait_status, WNOHANG) == process)
            return true;
        usleep(1000000 / TICKS_PER_SECOND);
    }
    return false;
}

/* The first signal asks each rank where it is. The second lets a launcher end other hosts' ranks.
 */
static void give_up_on(pid_t process, int *wait_status)
{
    static const int signals[] = {SIGUSR1, SIGTERM, SIGKILL};

    for (size_t index = 0; index < COUNT_OF(signals); index++) {
        kill(process, signals[index]);
        if (ends_within(signals[index] == SIGUSR1 ? 1 : 3, process, wait_status))
            return;
    }
}

static FILE *open_nameless_file(void)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/keel-plugin-check-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkostemp(path, O_APPEND | O_CLOEXEC);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "r") : NULL;

    expect(file, "keel-plugin-check: cannot make %s: %m; set TMPDIR", path);
    unlink(path);
    return file;
}

struct attempt attempt_check(const struct check *check)
{
    struct attempt attempt = {.output = open_nameless_file()};
    struct command command = {0};

    add(&command, "/usr/bin/env");
    if (check->program)
        add_program(&command, check);
    else
        add_self(&command, check);

    keel_os_adopt_orphans();
    pid_t process = start(&command, attempt.output);

    attempt.has_hung = !ends_within(request.seconds, process, &attempt.wait_status);
    if (attempt.has_hung)
        give_up_on(process, &attempt.wait_status);
    keel_os_end_descendants(-1);

    while (command.count > 0)
        free(command.words[--command.count]);
    rewind(attempt.output);
    return attempt;
}

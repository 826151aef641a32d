#include "dynamic/offspring.h"

#include "dynamic/port.h"
#include "engine/engine.h"
#include "engine/helper.h"
#include "engine/lock.h"
#include "engine/sleep.h"
#include "environment/instance.h"
#include "error/error.h"

#include <keel/os/process.h>

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* As mpiexec has them. */
    CANNOT_RUN_STATUS = 126,
    NOT_FOUND_STATUS = 127,
};

/* The lock guards what follows `spawn`. */
struct offspring {
    struct keel_spawn spawn;
    pthread_t minder;
    bool has_connected;
    bool has_ended;
    int failure; /* an errno value, if mpiexec itself could not be run */
    int status;
    LIST_ENTRY(offspring) entry;
};

/* Those that have connected, and whose threads have not been joined. */
static LIST_HEAD(, offspring) family = LIST_HEAD_INITIALIZER(family);
static _Atomic pid_t parent;

static int run_mpiexec(struct keel_spawn spawn, pid_t *process)
{
    sigset_t all;

    sigfillset(&all);
    spawn.set_signals = &all;
    getrlimit(RLIMIT_NOFILE, &spawn.descriptor_limit);

    /* It inherits the streams, and is told to leave stdin alone. */
    spawn.streams[STDIN_FILENO] = -1;
    spawn.streams[STDOUT_FILENO] = -1;
    spawn.streams[STDERR_FILENO] = -1;
    return keel_os_spawn(&spawn, process);
}

/* A program that reaps all its children itself takes the status too, which then counts as 0. */
static int await_exit(pid_t process)
{
    int status = 0;

    TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* The system ties a child's life to the thread that started it, so that is this one. */
static void *mind(void *argument)
{
    struct offspring *offspring = argument;
    pid_t process;
    int failure = run_mpiexec(offspring->spawn, &process);
    int status = failure ? 0 : await_exit(process);

    lock();
    if (offspring->has_connected && status != 0) {
        char message[MPI_MAX_ERROR_STRING];

        error_message(message, "a job that it spawned has failed, with status %d", status);
        keel_job_abort(status, message);
    }

    offspring->failure = failure;
    offspring->status = status;
    offspring->has_ended = true;
    sleepers_stir();
    unlock();
    return NULL;
}

/* The thread has ended or is about to, so this is quick. */
static void bury(struct offspring *offspring)
{
    pthread_join(offspring->minder, NULL);
    free(offspring);
}

static void bury_the_ended(void)
{
    for (struct offspring *each = LIST_FIRST(&family), *next; each; each = next) {
        next = LIST_NEXT(each, entry);
        if (each->has_ended) {
            LIST_REMOVE(each, entry);
            bury(each);
        }
    }
}

static int explain(const struct offspring *offspring, const char *program)
{
    if (offspring->failure)
        return fail(MPI_ERR_SPAWN, "cannot run %s: %s", offspring->spawn.path,
                    strerror(offspring->failure));

    switch (offspring->status) {
    case 0:
        return fail(MPI_ERR_SPAWN, "%s ended without calling MPI_Init", program);
    case NOT_FOUND_STATUS:
        return fail(MPI_ERR_SPAWN, "%s was not found", program);
    case CANNOT_RUN_STATUS:
        return fail(MPI_ERR_SPAWN, "%s cannot be run", program);
    default:
        return fail(MPI_ERR_SPAWN, "%s did not start (status %d); mpiexec has said why", program,
                    offspring->status);
    }
}

int offspring_start(char *const *arguments, char *const *environment, const char *program,
                    const char *port, struct rendezvous *rendezvous)
{
    struct offspring *offspring = calloc(1, sizeof *offspring);
    struct keel_error error;

    bury_the_ended();
    if (!offspring)
        return fail_no_memory();

    offspring->spawn = (struct keel_spawn){arguments[0], arguments, .environment = environment};
    if (!start_quiet_thread(&offspring->minder, mind, offspring, &error)) {
        free(offspring);
        return fail(MPI_ERR_SPAWN, "%s", error.text);
    }

    /* Nobody else can close this port, so only the job's end makes the wait fail. */
    if (port_await_caller(port, &offspring->has_ended, rendezvous)) {
        int code = explain(offspring, program);

        bury(offspring);
        return code;
    }

    offspring->has_connected = true;
    LIST_INSERT_HEAD(&family, offspring, entry);
    parent = getpid();
    return MPI_SUCCESS;
}

static void outlive_family(void)
{
    for (struct offspring *each = LIST_FIRST(&family), *next; each; each = next) {
        next = LIST_NEXT(each, entry);
        unlock();
        bury(each);
        lock();
    }
    LIST_INIT(&family);
}

/* Not in MPI_Finalize, which must not wait for a job that has disconnected. An exit without that
 * call is a failure, and takes the spawned jobs with it. The helper thread answers their letters.
 */
__attribute__((destructor)) static void await_offspring(void)
{
    struct keel_error error;

    if (parent != getpid())
        return;

    lock();
    if (!instance_is_running()) {
        bool is_helped = helper_start(&error);

        fflush(stdout);
        outlive_family();
        if (is_helped)
            helper_stop();
    }
    unlock();
}

#include "daemon/start.h"

#include "common/wireup.h"
#include "daemon/input.h"
#include "daemon/locality.h"
#include "daemon/node.h"
#include "daemon/ranks.h"
#include "daemon/server.h"
#include "daemon/standin.h"

#include <keel/os/process.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* As a shell has them. */
    CANNOT_RUN_STATUS = 126,
    NOT_FOUND_STATUS = 127,

    DESCRIPTORS_PER_RANK = 3,
    SPARE_DESCRIPTORS = 24,
};

struct starter {
    const struct binder *binder;
    struct application *application; /* the one that `path` and the current folder are for */
    char *path;
    int status;
    struct keel_error error;
};

static bool check_descriptors(struct keel_error *error)
{
    int per_rank = DESCRIPTORS_PER_RANK + (node.plan.stdin_rank == STDIN_ALL);
    int wanted = per_rank * node.rank_count + SPARE_DESCRIPTORS;
    struct rlimit limit;

    return getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= (rlim_t)wanted ||
           keel_fail(error,
                     "%d ranks on %s need %d descriptors, but the hard limit is %d (ulimit -Hn)",
                     node.rank_count, node.host, wanted, (int)limit.rlim_cur);
}

static char *find_in(const char *folders, const char *program)
{
    for (const char *folder = folders; *folder;) {
        int length = (int)strcspn(folder, ":");
        char *path = format_text("%.*s/%s", length ? length : 1, length ? folder : ".", program);
        struct stat status;

        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return path;
        free(path);
        folder += length + (folder[length] == ':');
    }
    return NULL;
}

/* The working folder comes last, as users of other MPIs expect. */
static char *find_program(const struct application *application)
{
    const char *program = application->arguments.items[0];
    const char *usual = find_variable(&application->environment, "PATH");

    if (strchr(program, '/'))
        return need(strdup(program));

    usual = usual ? usual : getenv("PATH");
    char *path = find_in(application->search_path, program);
    path = path ? path : find_in(usual ? usual : "/usr/bin:/bin", program);
    return path ? path : find_in(".", program);
}

static void set_text(struct texts *environment, const char *name, const char *value)
{
    char *assignment = format_text("%s=%s", name, value);

    set_variable(environment, assignment);
    free(assignment);
}

static void set_number(struct texts *environment, const char *name, int value)
{
    char text[16];

    snprintf(text, sizeof text, "%d", value);
    set_text(environment, name, text);
}

static void describe_job(struct texts *environment)
{
    remove_variable(environment, OWNER_VARIABLE);
    set_text(environment, "KEEL_JOB", server_address());
    set_text(environment, "KEEL_JOB_TOKEN", server_token());
    set_number(environment, "KEEL_SIZE", node.plan.size);
    set_number(environment, "KEEL_LOCAL_SIZE", node.rank_count);
    set_number(environment, "OMPI_COMM_WORLD_SIZE", node.plan.size);
    set_number(environment, "OMPI_COMM_WORLD_LOCAL_SIZE", node.rank_count);
    set_number(environment, "MPI_LOCALNRANKS", node.rank_count);
}

static void describe_rank(struct texts *environment, const struct rank *rank)
{
    set_number(environment, "KEEL_JOB_RANK", rank->number);
    set_number(environment, "KEEL_RANK", rank->number);
    set_number(environment, "KEEL_LOCAL_RANK", rank->local_number);
    set_number(environment, "OMPI_COMM_WORLD_RANK", rank->number);
    set_number(environment, "OMPI_COMM_WORLD_LOCAL_RANK", rank->local_number);
    set_number(environment, "MPI_LOCALRANKID", rank->local_number);
}

static bool turn_to(struct starter *starter, struct application *application)
{
    if (starter->application == application)
        return true;
    starter->application = application;

    if (*application->folder && chdir(application->folder) != 0)
        return keel_fail(&starter->error, "cannot enter the folder \"%s\" on %s: %s",
                         application->folder, node.host, strerror(errno));

    if (node.place.is_remote)
        localise_environment(application);

    free(starter->path);
    starter->path = find_program(application);
    if (!starter->path) {
        starter->status = NOT_FOUND_STATUS;
        return keel_fail(&starter->error,
                         "cannot find the program \"%s\" on %s, in PATH or the working folder",
                         application->arguments.items[0], node.host);
    }

    if (node.plan.is_profiled)
        search_first(&application->environment, "/keel/profile");
    describe_job(&application->environment);
    return arrange_standin(application, starter->path, &starter->error);
}

static bool bind_as(struct starter *starter, const struct rank *rank)
{
    char cpus[512];

    if (!starter->binder->bind(rank->local_number, cpus, sizeof cpus, &starter->error))
        return false;

    if (node.plan.binding.report) {
        char *text =
            format_text("rank %d on %s %s CPUs %s", rank->number, node.host,
                        binds_ranks(&node.plan.binding) ? "is bound to" : "may use any of", cpus);

        report_notice(text);
        free(text);
    }
    return true;
}

static bool open_streams(struct rank *rank, int streams[3])
{
    bool reads = node.plan.stdin_rank == STDIN_ALL || node.plan.stdin_rank == rank->number;

    streams[0] = reads ? open_input() : node.null_device;
    for (int stream = 1; stream <= 2 && streams[stream - 1] >= 0; stream++)
        streams[stream] = open_output(&rank->outputs[stream - 1], rank->number, stream);
    return streams[2] >= 0;
}

static bool spawn_rank(struct starter *starter, struct rank *rank)
{
    struct application *application = starter->application;

    describe_rank(&application->environment, rank);
    struct keel_spawn spawn = {
        .path = starter->path,
        .arguments = application->arguments.items,
        .environment = application->environment.items,
        .streams = {-1, -1, -1},
        .set_signals = &node.set_signals,
        .descriptor_limit = node.descriptor_limit,
    };
    int failure = open_streams(rank, spawn.streams) ? keel_os_spawn(&spawn, &rank->process) : errno;

    for (int stream = 0; stream < 3; stream++)
        if (spawn.streams[stream] >= 0 && spawn.streams[stream] != node.null_device)
            close(spawn.streams[stream]);

    if (failure) {
        starter->status = failure == ENOENT ? NOT_FOUND_STATUS : CANNOT_RUN_STATUS;
        return keel_fail(&starter->error, "cannot run \"%s\" as rank %d on %s: %s", starter->path,
                         rank->number, node.host, strerror(failure));
    }
    watch_rank(rank);
    return true;
}

static bool start_each(struct starter *starter)
{
    const struct binding *binding = &node.plan.binding;

    if (!check_descriptors(&starter->error) || !open_server(&starter->error))
        return false;

    if (binds_ranks(binding) || *binding->cpu_set || binding->report) {
        starter->binder = open_binder(binding, &starter->error);
        if (!starter->binder || !starter->binder->arrange(node.rank_count, &starter->error))
            return false;
    }

    for (struct rank *rank = node.ranks; rank < node.ranks + node.rank_count; rank++)
        if (!turn_to(starter, &node.plan.applications[rank->application]) ||
            (starter->binder && !bind_as(starter, rank)) || !spawn_rank(starter, rank))
            return false;
    return true;
}

void start_ranks(void)
{
    struct starter starter = {.status = EXIT_FAILURE};

    if (!start_each(&starter))
        report_failure(FAILURE_FATAL, NULL, starter.status, "%s", starter.error.text);

    if (starter.binder)
        starter.binder->unbind();
    free(starter.path);
    flush_channel(&node.upstream);
}

/* MPI_INFO_ENV, and its copy for programs that have not started MPI. */
#include "engine/engine.h"
#include "info/info.h"
#include "procedures.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Joins as many as fit. */
static void join_arguments(char text[MPI_MAX_INFO_VAL], int argc, char *const argv[])
{
    int length = 0;

    text[0] = '\0';
    for (int i = 1; i < argc && argv[i] && length < MPI_MAX_INFO_VAL; i++)
        length += snprintf(text + length, (size_t)(MPI_MAX_INFO_VAL - length), "%s%s",
                           i > 1 ? " " : "", argv[i]);
}

static int describe(struct info *info, int argc, char *const argv[], const char *size,
                    const char *thread_level)
{
    char command[MPI_MAX_INFO_VAL];
    char arguments[MPI_MAX_INFO_VAL];
    char folder[MPI_MAX_INFO_VAL];
    struct utsname host;
    int code = MPI_SUCCESS;

    uname(&host);
    snprintf(command, sizeof command, "%s", argc > 0 && argv[0] ? argv[0] : "");
    join_arguments(arguments, argc, argv);

    const struct info_pair pairs[] = {
        {"command", command},
        {"argv", arguments},
        {"maxprocs", size},
        {"mpi_initial_errhandler", "mpi_errors_are_fatal"},
        MEMORY_KINDS,
        {"host", host.nodename},
        {"arch", host.machine},
        {"wdir", getcwd(folder, sizeof folder)},
        {"thread_level", thread_level},
    };
    for (size_t i = 0; i < LENGTH_OF(pairs) && !code; i++)
        if (pairs[i].value && pairs[i].value[0])
            code = mpi_info_set(info, pairs[i].key, pairs[i].value);
    return code;
}

int info_describe_environment(int argc, char *const argv[], const char *thread_level)
{
    char size[16];

    snprintf(size, sizeof size, "%d", engine_job->size);
    return describe(object_find(&info_class, MPI_INFO_ENV), argc, argv, size, thread_level);
}

/* The result is the same before, during and after MPI, so it cannot ask the job. */
int mpi_info_create_env(int argc, char *argv[], struct info **info)
{
    int code = mpi_info_create(info);

    if (code)
        return code;

    code = describe(*info, argv ? argc : 0, argv, getenv("KEEL_SIZE"), NULL);
    if (code)
        object_release(*info);
    return code;
}

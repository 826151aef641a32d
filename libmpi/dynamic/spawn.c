/* Spawning is a command line for mpiexec, and a port that the new job calls from MPI_Init. */
#include "dynamic/spawn.h"

#include "dynamic/names.h"
#include "dynamic/offspring.h"
#include "engine/foreign.h"
#include "error/error.h"
#include "info/info.h"
#include "procedures.h"

#include <keel/core/paths.h>

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* They hold secrets, so they are not on the command line, which anybody can read. */
#define PARENT_VARIABLE "KEEL_JOB_PARENT"
#define KEEPER_VARIABLE "KEEL_JOB_KEEPER"

#define SPAWN_TAG (-11)

/* What the root was given. */
struct order {
    int count;
    const char *const *commands;
    char ***argvs; /* or NULL */
    const int *sizes;
    const MPI_Info *infos; /* or NULL for `info` */
    const struct info *info;
};

/* Texts that it owns, with NULL after the last. */
struct words {
    char **items;
    size_t count;
    size_t capacity;
    bool is_broken; /* by lack of memory */
};

/* The handle tells whether the user has freed it, unless it has been reused. */
static MPI_Comm parent_handle = MPI_COMM_NULL;
static uint64_t parent_context;

PRINTF_LIKE(2) static void add_word(struct words *words, const char *format, ...)
{
    va_list arguments;

    if (words->count + 2 > words->capacity) {
        char **larger = reallocarray(words->items, 2 * words->capacity + 16, sizeof *larger);

        words->is_broken |= !larger;
        if (!larger)
            return;
        words->items = larger;
        words->capacity = 2 * words->capacity + 16;
    }

    va_start(arguments, format);
    if (vasprintf(&words->items[words->count], format, arguments) < 0)
        words->is_broken = true;
    else
        words->count++;
    va_end(arguments);
    words->items[words->count] = NULL;
}

static void free_words(struct words *words)
{
    while (words->count > 0)
        free(words->items[--words->count]);
    free(words->items);
}

static const struct info *info_of(const struct order *order, int index)
{
    return order->infos ? object_find(&info_class, order->infos[index]) : order->info;
}

static int check_order(const struct order *order, int *total)
{
    if (order->count < 1)
        return fail(MPI_ERR_ARG, "count is %d, but must be positive", order->count);
    if (!order->commands || !order->sizes)
        return fail(MPI_ERR_ARG, "array_of_commands or array_of_maxprocs is NULL");

    int sum = 0;
    for (int index = 0; index < order->count; index++) {
        if (!order->commands[index])
            return fail(MPI_ERR_ARG, "the command is NULL");
        if (order->sizes[index] < 1 || order->sizes[index] > INT_MAX - sum)
            return fail(MPI_ERR_ARG, "maxprocs is %d, which is no number of processes to start",
                        order->sizes[index]);
        if (order->infos && order->infos[index] != MPI_INFO_NULL && !info_of(order, index))
            return fail_handle("array_of_info", &info_class, order->infos[index]);
        sum += order->sizes[index];
    }

    *total = sum;
    return MPI_SUCCESS;
}

static void add_program(struct words *line, const struct order *order, int index)
{
    static const char *const keys[] = {"host", "hostfile", "wdir", "path"};
    char **argv = order->argvs ? order->argvs[index] : NULL;
    int argc = 0;

    for (size_t key = 0; key < LENGTH_OF(keys); key++)
        if (info_get(info_of(order, index), keys[key]))
            add_word(line, "-%s=%s", keys[key], info_get(info_of(order, index), keys[key]));

    while (argv && argv[argc])
        argc++;
    add_word(line, "-n=%d", order->sizes[index]);
    add_word(line, "-argc=%d", 1 + argc);
    add_word(line, "--");
    add_word(line, "%s", order->commands[index]);
    for (int word = 0; word < argc; word++)
        add_word(line, "%s", argv[word]);
}

static void write_command_line(struct words *line, const struct order *order, int total)
{
    add_word(line, "%s/mpiexec", keel_folder(KEEL_BINDIR));
    add_word(line, "-stdin=none");
    add_word(line, "-usize=%d", MAX(engine_job->universe_size, total));

    for (int index = 0; index < order->count; index++) {
        if (index > 0)
            add_word(line, ":");
        add_program(line, order, index);
    }
}

static int launch(const struct order *order, int total, const char *port, const char *keeper,
                  struct rendezvous *rendezvous)
{
    struct words line = {0};
    struct words environment = {0};
    char program[200] = "one of the programs";

    write_command_line(&line, order, total);
    add_word(&environment, PARENT_VARIABLE "=%s", port);
    add_word(&environment, KEEPER_VARIABLE "=%s", keeper);
    for (char **variable = environ; variable && *variable; variable++)
        add_word(&environment, "%s", *variable);

    if (order->count == 1)
        snprintf(program, sizeof program, "the program \"%.180s\"", order->commands[0]);

    int code = line.is_broken || environment.is_broken
                   ? fail_no_memory()
                   : offspring_start(line.items, environment.items, program, port, rendezvous);
    free_words(&line);
    free_words(&environment);
    return code;
}

static int start_job(const struct order *order, int total, struct rendezvous *rendezvous)
{
    char keeper[MPI_MAX_PORT_NAME];
    char port[MPI_MAX_PORT_NAME];

    if (card_of_self(&(struct card){0}) || names_describe_keeper(keeper) ||
        mpi_open_port(NULL, port))
        return MPI_ERR_SPAWN;

    int code = launch(order, total, port, keeper, rendezvous);
    mpi_close_port(port);
    return code;
}

static _Thread_local int failures;

int spawn_take_failures(void)
{
    int count = failures;

    failures = 0;
    return count;
}

static int spawn(const struct order *order, int root, struct comm *comm, struct comm **intercomm,
                 int errcodes[])
{
    struct rendezvous rendezvous = {0};
    int total = 0;
    int code = check_intra("comm", comm);

    if (code)
        return code;
    if (comm->rank == root)
        code = check_order(order, &total);
    meeting_broadcast(meeting_in(comm, SPAWN_TAG), comm->group, root, &total, sizeof total);

    if (comm->rank == root && !code)
        code = start_job(order, total, &rendezvous);
    code = intercomm_meet(comm, root, rendezvous, code, intercomm);

    failures = code ? total : 0;
    for (int process = 0; errcodes && process < total; process++)
        errcodes[process] = code ? MPI_ERR_SPAWN : MPI_SUCCESS;
    return code;
}

int mpi_comm_spawn(const char *command, char *argv[], int maxprocs, struct info *info, int root,
                   struct comm *comm, struct comm **intercomm, int array_of_errcodes[])
{
    struct order order = {1, &command, &argv, &maxprocs, .info = info};

    return spawn(&order, root, comm, intercomm, array_of_errcodes);
}

int mpi_comm_spawn_multiple(int count, char *array_of_commands[], char **array_of_argv[],
                            const int array_of_maxprocs[], const MPI_Info array_of_info[], int root,
                            struct comm *comm, struct comm **intercomm, int array_of_errcodes[])
{
    struct order order = {count, (const char *const *)array_of_commands, array_of_argv,
                          array_of_maxprocs, .infos = array_of_info};

    return spawn(&order, root, comm, intercomm, array_of_errcodes);
}

int spawn_meet_parents(struct comm *world)
{
    const char *port = getenv(PARENT_VARIABLE);
    struct comm *parent = NULL;

    if (!port)
        return MPI_SUCCESS;

    int code = names_set_keeper(getenv(KEEPER_VARIABLE));
    if (!code)
        code = mpi_comm_connect(port, NULL, 0, world, &parent);

    /* The programs that this one starts have other parents, or none. */
    unsetenv(PARENT_VARIABLE);
    unsetenv(KEEPER_VARIABLE);
    if (code || (code = object_publish(parent)))
        return code;

    parent_handle = object_handle(parent);
    parent_context = parent->context;
    return mpi_comm_set_name(parent, "MPI_COMM_PARENT");
}

int mpi_comm_get_parent(MPI_Comm *parent)
{
    const struct comm *comm = object_find(&comm_class, parent_handle);

    *parent = comm && comm->context == parent_context ? parent_handle : MPI_COMM_NULL;
    return MPI_SUCCESS;
}

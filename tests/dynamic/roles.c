/* One side of a connection between jobs. The first argument names the role. */
#include "dynamic/mixed.h"

#include <dirent.h>
#include <signal.h>
#include <unistd.h>

static char *program;

static void say(const char *text)
{
    if (rank == 0)
        puts(text);
    fflush(stdout);
}

static void say_error(int code, int class)
{
    char message[MPI_MAX_ERROR_STRING];

    CHECK_FAILS(code, class, "");
    MPI_Error_string(code, message, &(int){0});
    say(message);
}

static void wait_for_ever(MPI_Comm comm)
{
    MPI_Barrier(comm);
    say("waiting");
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
}

static void use(MPI_Comm inter, bool is_high, const char *how)
{
    if (strcmp(how, "wait") == 0)
        wait_for_ever(inter);
    check_mixed(&inter, is_high);
}

static void serve(const char *how)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm inter;

    MPI_Open_port(MPI_INFO_NULL, port);
    say(port);
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
    use(inter, false, how);
    MPI_Close_port(port);
}

static void call(const char *port, const char *how)
{
    MPI_Comm inter;

    return_errors();
    int code = MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    if (code) {
        say_error(code, MPI_ERR_PORT);
        return;
    }

    MPI_Comm_set_errhandler(inter, MPI_ERRORS_ARE_FATAL);
    use(inter, true, how);
}

static void join(int socket, bool is_high)
{
    MPI_Comm inter;

    MPI_Comm_join(socket, &inter);
    check_mixed(&inter, is_high);
}

static MPI_Comm spawn_as(char *role, int count, const char *hosts)
{
    MPI_Comm children;
    MPI_Info info;

    MPI_Info_create(&info);
    if (hosts)
        MPI_Info_set(info, "host", hosts);
    MPI_Comm_spawn(program, (char *[]){role, NULL}, count, info, 0, MPI_COMM_WORLD, &children,
                   MPI_ERRCODES_IGNORE);
    MPI_Info_free(&info);
    return children;
}

static void try_to_spawn(const char *command)
{
    int codes[2] = {MPI_SUCCESS, MPI_SUCCESS};
    MPI_Comm children;

    return_errors();
    say_error(MPI_Comm_spawn(command, NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, codes),
              MPI_ERR_SPAWN);
    CHECK(children == MPI_COMM_NULL && codes[1] == MPI_ERR_SPAWN);
}

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;

    CHECK(folder != NULL);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static int count_resources(void)
{
    return count_entries("/proc/self/fd") + count_entries("/proc/self/task");
}

/* The test's time limit ends it if they are never given back. */
static void spawn_in_a_loop(int rounds)
{
    char port[MPI_MAX_PORT_NAME];

    MPI_Open_port(MPI_INFO_NULL, port);
    int before = count_resources();

    for (int round = 0; round < rounds; round++) {
        MPI_Comm child = spawn_as("leave", 1, NULL);

        MPI_Comm_disconnect(&child);
    }

    /* A sanitizer may start a thread of its own. */
    while (count_resources() > before + is_sanitized())
        usleep(1000);
}

static void say_universe(void)
{
    int *universe;

    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &universe, &(int){0});
    printf("%d\n", *universe);
}

static void be_child(MPI_Comm parent, const char *role)
{
    char text[MPI_MAX_PORT_NAME];

    if (strcmp(role, "mix") == 0) {
        MPI_Get_processor_name(text, &(int){0});
        puts(text);
        check_mixed(&parent, true);
        return;
    }
    if (strcmp(role, "wait") == 0)
        wait_for_ever(parent);
    if (strcmp(role, "abort") == 0)
        MPI_Abort(parent, 7);

    MPI_Comm_disconnect(&parent);
    if (strcmp(role, "crash") == 0)
        raise(SIGKILL);
    if (strcmp(role, "linger") == 0 && rank == 0) {
        usleep(300000);
        MPI_Publish_name("late", MPI_INFO_NULL, "still here");
        MPI_Lookup_name("late", MPI_INFO_NULL, text);
        say(text);
    }
}

static void be_parent(char *role, const char *hosts)
{
    MPI_Comm children = spawn_as(role, 2, hosts);

    if (strcmp(role, "mix") == 0 || strcmp(role, "wait") == 0)
        use(children, false, role);
    else
        MPI_Comm_disconnect(&children);
}

int main(int argc, char **argv)
{
    MPI_Comm parent;

    CHECK(argc > 1);
    program = argv[0];
    start_test();
    MPI_Comm_get_parent(&parent);

    if (parent != MPI_COMM_NULL)
        be_child(parent, argv[1]);
    else if (strcmp(argv[1], "spawn") == 0)
        be_parent(argv[2], argv[3]);
    else if (strcmp(argv[1], "universe") == 0)
        say_universe();
    else if (strcmp(argv[1], "try") == 0)
        try_to_spawn(argv[2]);
    else if (strcmp(argv[1], "loop") == 0)
        spawn_in_a_loop((int)strtol(argv[2], NULL, 10));
    else if (strcmp(argv[1], "serve") == 0)
        serve(argv[2]);
    else if (strcmp(argv[1], "call") == 0)
        call(argv[2], argv[3]);
    else
        join((int)strtol(argv[2], NULL, 10), argv[3] != NULL);
    return MPI_Finalize();
}

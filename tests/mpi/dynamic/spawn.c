/* Spawned jobs get what was asked for, share the launch's names, and mix with their parents.
 * ranks: 1 3
 * settings: engine.credit=0
 */
#include "mixed.h"

#include <sys/stat.h>
#include <unistd.h>

#define SERVICE "the parents' service"

static char *odd_words[] = {"first", ":", "-n", "$HOME 'a b'", "", NULL};

static int attribute(int key)
{
    int *value;
    int is_set;

    MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &is_set);
    CHECK(is_set);
    return *value;
}

static void spawn_two_programs(char *program)
{
    char *commands[] = {program, strrchr(program, '/') + 1};
    char **argvs[] = {odd_words, (char *[]){"second", NULL}};
    char *folder = strndup(program, (size_t)(commands[1] - program));
    MPI_Info infos[] = {MPI_INFO_NULL, MPI_INFO_NULL};
    int codes[] = {-1, -1, -1, -1};
    MPI_Comm children;

    mkdir("inner", 0700);
    MPI_Info_create(&infos[1]);
    MPI_Info_set(infos[1], "wdir", "inner");
    MPI_Info_set(infos[1], "path", folder);

    if (rank == size - 1)
        MPI_Comm_spawn_multiple(2, commands, argvs, (int[]){2, 1}, infos, size - 1, MPI_COMM_WORLD,
                                &children, codes);
    else
        MPI_Comm_spawn_multiple(-1, NULL, NULL, NULL, NULL, size - 1, MPI_COMM_WORLD, &children,
                                codes);
    CHECK(codes[0] == MPI_SUCCESS && codes[2] == MPI_SUCCESS && codes[3] == -1);

    check_mixed(&children, false);
    MPI_Info_free(&infos[1]);
    free(folder);
}

static void check_arguments(char **words)
{
    CHECK_EQUAL(size, 3);
    CHECK_EQUAL(attribute(MPI_APPNUM), rank == 2);
    CHECK(attribute(MPI_UNIVERSE_SIZE) >= 3);

    for (int word = 0; rank < 2 && word < LENGTH_OF(odd_words); word++)
        CHECK(odd_words[word] ? strcmp(words[word], odd_words[word]) == 0 : !words[word]);
    if (rank == 2)
        CHECK(strcmp(words[0], "second") == 0 && chdir("../inner") == 0 && chdir("..") == 0);
}

/* A grandchild finds the first job by a published name. */
static void be_child(char **argv, MPI_Comm parent)
{
    char name[MPI_MAX_PORT_NAME];
    MPI_Comm other;

    MPI_Comm_get_parent(&other);
    MPI_Comm_get_name(parent, name, &(int){0});
    CHECK(other == parent && strcmp(name, "MPI_COMM_PARENT") == 0);

    if (argv[1]) {
        check_arguments(argv + 1);
        check_mixed(&parent, true);
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                       MPI_ERRCODES_IGNORE);
        MPI_Comm_disconnect(&other);
    } else {
        MPI_Comm_disconnect(&parent);
        MPI_Lookup_name(SERVICE, MPI_INFO_NULL, name);
        MPI_Comm_connect(name, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other);
        check_mixed(&other, true);
    }

    MPI_Comm_get_parent(&other);
    CHECK(other == MPI_COMM_NULL);
}

static void be_parent(char *program)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm grandchild;

    if (rank == size / 2) {
        MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Publish_name(SERVICE, MPI_INFO_NULL, port);
    }
    spawn_two_programs(program);

    MPI_Comm_accept(port, MPI_INFO_NULL, size / 2, MPI_COMM_WORLD, &grandchild);
    check_mixed(&grandchild, false);

    if (rank == size / 2) {
        MPI_Unpublish_name(SERVICE, MPI_INFO_NULL, port);
        MPI_Close_port(port);
    }
}

int main(int argc, char **argv)
{
    MPI_Comm parent;

    (void)argc;
    start_test();
    MPI_Comm_get_parent(&parent);

    if (parent == MPI_COMM_NULL)
        be_parent(argv[0]);
    else
        be_child(argv, parent);
    return MPI_Finalize();
}

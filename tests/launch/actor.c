/* An MPI program that behaves as its first argument says, for the tests of launching. */
#include "check.h"

#include <dirent.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static char **arguments;

static void say_hello(void)
{
    int sum;

    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(sum, size * (size - 1) / 2);
    printf("%d of %d\n", rank, size);
}

static void wait_for_nothing(void)
{
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void hang(void)
{
    printf("%d %d\n", getpid(), getppid());
    fflush(stdout);
    wait_for_nothing();
}

static void fail(void)
{
    const char *how = arguments[2];
    int number = atoi(arguments[3]);

    if (strcmp(how, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, number);
    if (rank != 1)
        wait_for_nothing();
    if (strcmp(how, "signal") == 0)
        raise(number);
    if (strcmp(how, "return") == 0)
        exit(number);
    _exit(number);
}

static void fail_late(void)
{
    MPI_Finalize();
    if (rank == 1)
        exit(3);

    usleep(100000);
    printf("%d went on\n", rank);
    exit(0);
}

static bool holds_job_descriptor(void)
{
    DIR *folder = opendir("/proc/self/fd");
    bool found = false;

    for (struct dirent *entry; (entry = readdir(folder));) {
        char target[256] = "";

        if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0)
            found |= strstr(target, "socket:") || strstr(target, "keel-arena");
    }
    closedir(folder);
    return found;
}

static void fork_and_run(void)
{
    int status;

    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(holds_job_descriptor());

    pid_t child = fork();
    if (child == 0)
        _exit(holds_job_descriptor());
    CHECK(waitpid(child, &status, 0) == child && status == 0);

    printf("system gave %d\n", WEXITSTATUS(system(arguments[2])));
    say_hello();
}

static void run_nested(void)
{
    CHECK_EQUAL(system(arguments[2]), 0);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } roles[] = {
        {"hello", say_hello},   {"hang", hang},       {"fail", fail},       {"late", fail_late},
        {"fork", fork_and_run}, {"nest", run_nested}, {"early", say_hello},
    };

    arguments = words;
    if (count > 2 && strcmp(words[1], "only") == 0)
        return system(words[2]) != 0;
    if (count > 2 && strcmp(words[1], "early") == 0 && system(words[2]) != 0)
        return EXIT_FAILURE;

    start_test();
    for (int index = 0; index < LENGTH_OF(roles); index++)
        if (strcmp(count > 1 ? words[1] : "hello", roles[index].name) == 0)
            roles[index].play();
    return MPI_Finalize();
}

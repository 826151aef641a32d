/* A host program like Python, Go or Java: it loads MPI with RTLD_LOCAL, owns every signal, and has
 * a timer interrupt its system calls. MPI must work, and leave every disposition and the mask
 * alone. */
#include <mpi.h>

#include <assert.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#define CALL(name, ...) assert(((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__) == 0)

static void on_signal(int number)
{
    (void)number;
}

static bool can_own(int number)
{
    return sigaction(number, &(struct sigaction){.sa_handler = on_signal}, NULL) == 0;
}

static void check_signals(const bool *owned)
{
    struct sigaction action;
    sigset_t blocked;

    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        if (owned[number]) {
            sigaction(number, NULL, &action);
            assert(action.sa_handler == on_signal && !(action.sa_flags & SA_RESTART));
            assert(!sigismember(&blocked, number));
        }
    }
}

int main(int argc, char **argv)
{
    bool owned[NSIG];
    int rank;
    int sum;

    for (int number = 1; number < NSIG; number++)
        owned[number] = number != SIGABRT && can_own(number);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);

    void *library = dlopen(argv[argc - 1], RTLD_NOW | RTLD_LOCAL);
    assert(library && !dlsym(RTLD_DEFAULT, "MPI_Init"));

    CALL(MPI_Init, NULL, NULL);
    CALL(MPI_Comm_rank, MPI_COMM_WORLD, &rank);
    for (int naps = 0; rank == 0 && naps < 100; naps++)
        usleep(1000);
    CALL(MPI_Allreduce, &rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    check_signals(owned);
    CALL(MPI_Finalize, );

    dlclose(library);
    check_signals(owned);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    printf("%d\n", sum);
    return 0;
}

/* In one short job, on any number of ranks, what has broken other MPIs on fabrics. */
#include "check.h"

#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define LONG 300000

/* What a library must leave alone. Allocator hooks rewrite the first bytes of these functions. */
struct belongings {
    void (*handlers[NSIG])(int);
    sigset_t mask;
    cpu_set_t cpus;
    unsigned char code[5][16];
};

static void take_stock(struct belongings *belongings)
{
    const void *functions[] = {(void *)mmap, (void *)munmap, (void *)mremap, (void *)madvise,
                               (void *)brk};

    memset(belongings, 0, sizeof *belongings);
    for (int number = 1; number < SIGRTMIN - 2; number++) {
        struct sigaction action;

        CHECK_EQUAL(sigaction(number, NULL, &action), 0);
        belongings->handlers[number] = action.sa_handler;
    }
    for (int i = 0; i < LENGTH_OF(functions); i++)
        memcpy(belongings->code[i], functions[i], sizeof belongings->code[i]);
    pthread_sigmask(SIG_BLOCK, NULL, &belongings->mask);
    sched_getaffinity(0, sizeof belongings->cpus, &belongings->cpus);
}

static void check_belongings(const struct belongings *before)
{
    struct belongings now;

    take_stock(&now);
    for (int number = 1; number < NSIG; number++)
        CHECK_EQUAL(now.handlers[number] == before->handlers[number] ? 0 : number, 0);
    CHECK(memcmp(now.code, before->code, sizeof now.code) == 0);
    CHECK(memcmp(&now.mask, &before->mask, sizeof now.mask) == 0);
    CHECK(CPU_EQUAL(&now.cpus, &before->cpus));
}

/* A thread of the library's that took this signal would end the process. */
static void take_own_signal(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR1);
    CHECK_EQUAL(sigwait(&set, &(int){0}), 0);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

static void pass_on(const void *out, void *in, int bytes)
{
    MPI_Sendrecv(out, bytes, MPI_BYTE, (rank + 1) % size, 0, in, bytes, MPI_BYTE,
                 (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
}

static uint64_t seed_of(int sender, int round)
{
    return (uint64_t)round * (uint64_t)size + (uint64_t)((sender + size) % size);
}

static void greet_everybody(void)
{
    int *values = allocate(2 * (size_t)size * sizeof(int));
    MPI_Request *requests = allocate(2 * (size_t)size * sizeof(MPI_Request));
    int *indices = allocate(2 * (size_t)size * sizeof(int));

    for (int peer = 0; peer < size; peer++) {
        MPI_Recv_init(&values[peer], 1, MPI_INT, peer, 1, WORLD, &requests[peer]);
        MPI_Send_init(&values[size + peer], 1, MPI_INT, peer, 1, WORLD, &requests[size + peer]);
    }

    for (int round = 0; round < 3; round++) {
        for (int peer = 0; peer < size; peer++)
            values[size + peer] = (round * size + rank) * size + peer;

        MPI_Startall(2 * size, requests);
        for (int done = 0; done != MPI_UNDEFINED;)
            MPI_Waitsome(2 * size, requests, &done, indices, MPI_STATUSES_IGNORE);
        for (int peer = 0; peer < size; peer++)
            CHECK_EQUAL(values[peer], (round * size + peer) * size + rank);
    }

    for (int i = 0; i < 2 * size; i++)
        MPI_Request_free(&requests[i]);
    free(values);
    free(requests);
    free(indices);
}

static void pass_on_many_sizes(void)
{
    static char out[LONG];
    static char in[LONG];

    for (int bytes = 0; bytes < LONG; bytes = 3 * bytes + 1) {
        fill_pattern(out, (size_t)bytes, seed_of(rank, bytes));
        pass_on(out, in, bytes);
        CHECK(has_pattern(in, (size_t)bytes, seed_of(rank - 1, bytes)));
    }
}

/* A registration that was kept would reach the old pages. The last to be sent are read-only. */
static void pass_on_from_fresh_pages(void)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    char *pages = NULL;

    for (int round = 0; round < 3; round++) {
        pages = mmap(pages, 2 << 20, PROT_READ | PROT_WRITE, flags, -1, 0);
        CHECK(pages != MAP_FAILED);
        flags |= MAP_FIXED;

        fill_pattern(pages, LONG, seed_of(rank, round));
        if (round == 2)
            CHECK_EQUAL(mprotect(pages, 1 << 20, PROT_READ), 0);
        pass_on(pages, pages + (1 << 20), LONG);
        CHECK(has_pattern(pages + (1 << 20), LONG, seed_of(rank - 1, round)));
    }
    munmap(pages, 2 << 20);
}

static void cancel_sends(void)
{
    static char out[LONG];

    for (int bytes = 3; bytes <= LONG; bytes += LONG - 3) {
        MPI_Request request;
        MPI_Status status;
        int flag;

        MPI_Isend(out, bytes, MPI_BYTE, (rank + 1) % size, 2, WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &flag);
        CHECK(flag);

        MPI_Barrier(WORLD);
        MPI_Iprobe(MPI_ANY_SOURCE, 2, WORLD, &flag, MPI_STATUS_IGNORE);
        CHECK(!flag);
        MPI_Barrier(WORLD);
    }
}

static void join_halves_again_and_again(void)
{
    MPI_Comm half;

    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    for (int round = 0; round < 3; round++) {
        MPI_Comm inter;
        int others;

        MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 3, &inter);
        MPI_Allreduce(&(int){1}, &others, 1, MPI_INT, MPI_SUM, inter);
        CHECK_EQUAL(others, (size + rank % 2) / 2);
        MPI_Comm_free(&inter);
    }
    MPI_Comm_free(&half);
}

int main(int argc, char **argv)
{
    struct belongings before;

    take_stock(&before);
    start_test();
    CHECK(argc == 2 && size == strtol(argv[1], NULL, 10));

    greet_everybody();
    pass_on_many_sizes();
    CHECK_EQUAL(system("exit 0"), 0); /* NOLINT(cert-env33-c) */
    pass_on_from_fresh_pages();
    cancel_sends();
    join_halves_again_and_again();
    take_own_signal();

    MPI_Finalize();
    check_belongings(&before);
    return 0;
}

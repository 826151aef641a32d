/* Traffic between two ranks, of which one has left MPI until the other has finished. */
#ifndef KEEL_TESTS_ABSENT_H
#define KEEL_TESTS_ABSENT_H

#include "check.h"

#include <signal.h>
#include <unistd.h>

enum {
    ABSENT_BYTES = 3000000,
    ABSENT_BURST = 1000
};

static sigset_t return_signal;
static int other_pid;

static inline void start_absence_test(void)
{
    int pid = getpid();

    /* Blocked only now, so the signal would end the process if a thread of the library took it. */
    start_test();
    sigemptyset(&return_signal);
    sigaddset(&return_signal, SIGUSR1);
    sigprocmask(SIG_BLOCK, &return_signal, NULL);

    MPI_Sendrecv(&pid, 1, MPI_INT, 1 - rank, 0, &other_pid, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static inline void finish_without(int absent, int messages, int length, bool by_testing)
{
    char *bytes = allocate((size_t)messages * (size_t)length);
    MPI_Request requests[ABSENT_BURST];
    int done = false;

    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < messages; i++) {
        char *message = bytes + (size_t)i * (size_t)length;

        if (rank == 0) {
            fill_pattern(message, (size_t)length, (uint64_t)i);
            MPI_Issend(message, length, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[i]);
        } else {
            MPI_Irecv(message, length, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[i]);
        }
    }

    if (rank == absent)
        CHECK_EQUAL(sigwait(&return_signal, &(int){0}), 0);
    while (by_testing && !done)
        MPI_Testall(messages, requests, &done, MPI_STATUSES_IGNORE);
    MPI_Waitall(messages, requests, MPI_STATUSES_IGNORE);
    if (rank != absent)
        kill(other_pid, SIGUSR1);

    for (int i = 0; i < messages; i++)
        CHECK(has_pattern(bytes + (size_t)i * (size_t)length, (size_t)length, (uint64_t)i));
    free(bytes);
}

static inline void finish_with_absent_peers(void)
{
    for (int variant = 0; variant < 4; variant++) {
        finish_without(variant % 2, 1, 8, variant / 2);
        finish_without(variant % 2, ABSENT_BURST, 100, variant / 2);
        finish_without(variant % 2, 1, ABSENT_BYTES, variant / 2);
    }
}

#endif

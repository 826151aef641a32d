/* Threads derive and use communicators at once, each from a parent of its own, and all finish. One
 * more thread hammers the lock until they have, and must not starve them.
 * ranks: 1 3
 */
#include "check.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    THREADS = 4,
    ROUNDS = 150
};

static atomic_int finished;

static void *derive(void *parent)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Comm copy;
        MPI_Comm part;
        int sum;

        MPI_Comm_dup(*(MPI_Comm *)parent, &copy);
        MPI_Comm_split(copy, 0, -rank, &part);
        MPI_Allreduce(&round, &sum, 1, MPI_INT, MPI_SUM, part);
        CHECK_EQUAL(sum, round * size);
        MPI_Comm_free(&part);
        MPI_Comm_free(&copy);
    }

    int is_main;
    MPI_Is_thread_main(&is_main);
    CHECK(!is_main);
    finished++;
    return NULL;
}

int main(void)
{
    MPI_Comm parents[THREADS];
    pthread_t threads[THREADS];
    int found;

    start_test_with(MPI_THREAD_MULTIPLE);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &parents[i]);
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, derive, &parents[i]), 0);

    while (finished < THREADS)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);

    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_Comm_free(&parents[i]);
    }
    return MPI_Finalize();
}

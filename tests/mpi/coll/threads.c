/* Threads run collectives at once, each on a communicator of its own.
 *
 * ranks: 2 3
 * settings: collective=p2p
 */
#include "kit.h"

#include <pthread.h>

#define THREADS 3

static MPI_Comm comms[THREADS];

static void *work(void *argument)
{
    const int counts[] = {1, 5, 400, 30000};
    MPI_Comm *comm = argument;
    uint64_t state = (uint64_t)(comm - comms);

    for (int i = 0; i < 300; i++) {
        int count = counts[random_below(&state, LENGTH_OF(counts))];

        run_trial(draw_trial(&state, *comm, random_below(&state, KINDS), count, size));
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];

    start_kit(MPI_THREAD_MULTIPLE);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);

    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, work, &comms[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_Comm_free(&comms[i]);
    }

    MPI_Finalize();
}

/* Threads send and receive at once, while one of them sleeps in a receive throughout; a thread
 * wakes another that waits on a generalized request or on its own process; and threads that have
 * earned the lock's bias come and go.
 * ranks: 1 2 3
 * settings: engine.credit=0
 */
#include "check.h"

#include <pthread.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum {
    THREADS = 4,
    ROUNDS = 400,
    LONGEST = 100000,
    STOP_TAG = 100
};

static void *talk(void *argument)
{
    int tag = *(int *)argument;
    int previous = (rank + size - 1) % size;
    char *out = allocate(LONGEST);
    char *in = allocate(LONGEST);
    uint64_t state = (uint64_t)tag;

    for (int round = 0; round < ROUNDS; round++) {
        int length = random_below(&state, round % 50 ? 200 : LONGEST);
        MPI_Request request;
        MPI_Message message;

        fill_pattern(out, (size_t)length, state + (uint64_t)rank);
        MPI_Isend(out, length, MPI_BYTE, (rank + 1) % size, tag, WORLD, &request);
        MPI_Mprobe(previous, tag, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, length, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        for (int done = false; !done;)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        CHECK(has_pattern(in, (size_t)length, state + (uint64_t)previous));

        /* Long enough for the peer's thread to fall asleep. */
        if (random_below(&state, 40) == 0 && rank == tag % size)
            usleep(1500);
    }
    free(out);
    free(in);
    return NULL;
}

static void *listen_for_stop(void *value)
{
    MPI_Recv(value, 1, MPI_INT, rank, STOP_TAG, WORLD, MPI_STATUS_IGNORE);
    return NULL;
}

static void *wait_for(void *request)
{
    MPI_Wait(request, MPI_STATUS_IGNORE);
    return NULL;
}

static pthread_t start(void *(*work)(void *), void *argument)
{
    pthread_t thread;

    CHECK_EQUAL(pthread_create(&thread, NULL, work, argument), 0);
    return thread;
}

int main(void)
{
    int tags[THREADS] = {0, 1, 2, 3};
    pthread_t talkers[THREADS];
    MPI_Request request;
    int value = 0;

    start_test_with(MPI_THREAD_MULTIPLE);
    for (int i = 0; i < 2; i++)
        pthread_join(start(talk, &tags[i]), NULL);

    MPI_Grequest_start(NULL, NULL, NULL, NULL, &request);
    MPI_Request copy = request;
    pthread_t listener = start(listen_for_stop, &value);
    pthread_t waiter = start(wait_for, &request);

    for (int i = 0; i < THREADS; i++)
        talkers[i] = start(talk, &tags[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(talkers[i], NULL);

    usleep(20000);
    MPI_Grequest_complete(copy);
    pthread_join(waiter, NULL);

    usleep(20000);
    MPI_Send(&size, 1, MPI_INT, rank, STOP_TAG, WORLD);
    pthread_join(listener, NULL);
    CHECK(value == size && request == MPI_REQUEST_NULL);
    return MPI_Finalize();
}

/* Checked traffic of mixed sizes around a ring, while a thread in each rank resets its connections
 * at random, until the given number has been cut in all. A reset loses what is in the sockets'
 * buffers at both ends. With "forever" it goes on until its input ends, and cuts nothing itself. */
#include "check.h"

#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    WINDOW = 8,
    LONGEST = 400000,
    DESCRIPTORS = 64
};

static atomic_int cuts;
static atomic_bool stopping;

static bool cut(int descriptor)
{
    struct sockaddr_in6 peer = {0};

    return getpeername(descriptor, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.sin6_family != AF_UNIX &&
           connect(descriptor, &(struct sockaddr){AF_UNSPEC, {0}}, sizeof(struct sockaddr)) == 0;
}

static void *vandalise(void *unused)
{
    uint64_t state = (uint64_t)rank;

    while (!stopping) {
        int first = random_below(&state, DESCRIPTORS);
        int tries = 0;

        usleep((useconds_t)random_below(&state, 6000));
        while (tries < DESCRIPTORS && !cut((first + tries) % DESCRIPTORS))
            tries++;
        cuts += tries < DESCRIPTORS;
    }
    return unused;
}

/* All messages have one tag, so any that is lost, doubled or out of turn has the wrong pattern. */
static void pass_window(uint64_t *state)
{
    static const int limits[] = {16, 16, 2000, 70000, LONGEST};
    static char out[WINDOW][LONGEST];
    static char in[WINDOW][LONGEST];
    MPI_Request requests[2][WINDOW];
    MPI_Status statuses[2][WINDOW];
    int previous = (rank + size - 1) % size;
    int lengths[WINDOW];
    int length;

    for (int i = 0; i < WINDOW; i++) {
        int limit = limits[random_below(state, LENGTH_OF(limits))];

        lengths[i] = random_below(state, limit);
        MPI_Irecv(in[i], LONGEST, MPI_BYTE, previous, 0, MPI_COMM_WORLD, &requests[0][i]);
    }
    for (int i = 0; i < WINDOW; i++) {
        fill_pattern(out[i], (size_t)lengths[i], *state + (uint64_t)(rank * WINDOW + i));
        MPI_Isend(out[i], lengths[i], MPI_BYTE, (rank + 1) % size, 0, MPI_COMM_WORLD,
                  &requests[1][i]);
    }

    MPI_Waitall(2 * WINDOW, requests[0], statuses[0]);
    for (int i = 0; i < WINDOW; i++) {
        MPI_Get_count(&statuses[0][i], MPI_BYTE, &length);
        CHECK_EQUAL(length, lengths[i]);
        CHECK(has_pattern(in[i], (size_t)length, *state + (uint64_t)(previous * WINDOW + i)));
    }
}

int main(int argc, char **argv)
{
    bool forever = strcmp(argv[argc - 1], "forever") == 0;
    int wanted = forever ? 1 : (int)strtol(argv[argc - 1], NULL, 10);
    uint64_t state = 5;
    pthread_t vandal;
    int windows = 0;

    start_test_with(MPI_THREAD_FUNNELED);
    if (!forever)
        CHECK_EQUAL(pthread_create(&vandal, NULL, vandalise, NULL), 0);

    for (int done = 0; done < wanted;) {
        pass_window(&state);
        done = forever && rank == 0 ? poll(&(struct pollfd){0, POLLIN, 0}, 1, 0) : cuts;
        MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);

        if (forever && rank == 0 && ++windows % 20 == 0)
            printf("%d\n", windows), fflush(stdout);
    }

    stopping = true;
    if (!forever)
        pthread_join(vandal, NULL);
    return MPI_Finalize();
}

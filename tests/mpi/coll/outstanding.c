/* Many collectives under way on many communicators, started and awaited in orders that differ from
 * rank to rank.
 *
 * ranks: 2 3 8
 * settings: collective=p2p
 * settings: collective=shm
 */
#include "kit.h"

#define COMMS 6
#define DEPTH 25
#define TRIALS (COMMS * DEPTH)

static struct trial trials[TRIALS];
static MPI_Comm comms[COMMS];

static void shuffle(int *order, int count, uint64_t seed)
{
    for (int i = 0; i < count; i++) {
        int other = random_below(&seed, i + 1);

        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
}

static void draw_trials(enum form form)
{
    static uint64_t state = 2;
    const int counts[] = {1, 1, 9, 300, 3000, 20000};

    for (int i = 0; i < TRIALS; i++) {
        int count = counts[random_below(&state, LENGTH_OF(counts))] / (size > 4 ? 4 : 1);

        trials[i] = draw_trial(&state, comms[i / DEPTH], random_below(&state, KINDS), count, size);
        trials[i].form = form;
        prepare(&trials[i]);
        fill(&trials[i]);
    }
}

static void await_in_any_order(void)
{
    int order[TRIALS];

    shuffle(order, TRIALS, 100 + (uint64_t)rank);
    for (int i = 0; i < TRIALS; i++) {
        MPI_Wait(&trials[order[i]].request, MPI_STATUS_IGNORE);
        verify(&trials[order[i]]);
    }
}

/* Only the order within each communicator is the same on all ranks. */
static void test_nonblocking(void)
{
    int started[COMMS] = {0};
    int order[TRIALS];

    draw_trials(NONBLOCKING);
    shuffle(order, TRIALS, (uint64_t)rank);
    for (int i = 0; i < TRIALS; i++) {
        int comm = order[i] / DEPTH;

        call(&trials[comm * DEPTH + started[comm]++]);
    }

    run_trial((struct trial){.comm = comms[0], .kind = ALLREDUCE, .count = 5000});
    await_in_any_order();
    for (int i = 0; i < TRIALS; i++)
        dispose(&trials[i]);
}

/* Enough runs for each request to move from messages to shared memory, and its communicator is
 * gone before the first. */
static void test_persistent(void)
{
    int order[TRIALS];

    draw_trials(PERSISTENT);
    for (int i = 0; i < TRIALS; i++)
        call(&trials[i]);
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_free(&comms[i]);

    for (int run = 0; run < 18; run++) {
        shuffle(order, TRIALS, (uint64_t)rank * 100 + (uint64_t)run);
        for (int i = 0; i < TRIALS; i++) {
            fill(&trials[order[i]]);
            MPI_Start(&trials[order[i]].request);
        }
        await_in_any_order();
    }

    for (int i = 0; i < TRIALS; i++)
        dispose(&trials[i]);
}

int main(void)
{
    start_kit(MPI_THREAD_SINGLE);
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);

    test_nonblocking();
    test_nonblocking();
    test_persistent();

    MPI_Finalize();
}

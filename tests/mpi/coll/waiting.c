/* Who waits for whom: barriers hold, writers run ahead only as far as is safe, and a rank that has
 * gone to sleep in a collective is woken.
 *
 * ranks: 2 5 19
 * settings: collective=p2p
 */
#include "kit.h"

#include <unistd.h>

/* Long enough for the others to fall asleep. */
static void dawdle_if(bool condition)
{
    if (condition)
        usleep(3000);
}

static void test_barrier_holds(void)
{
    for (int late = 0; late < size; late++) {
        MPI_Request request;
        int is_over;

        /* The late rank enters only once all the others have found that they cannot leave. */
        if (rank == late) {
            for (int i = 1; i < size; i++)
                MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }

        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        for (int i = 0; rank != late && i < 20; i++) {
            MPI_Test(&request, &is_over, MPI_STATUS_IGNORE);
            CHECK(!is_over);
        }

        if (rank != late)
            MPI_Send(NULL, 0, MPI_INT, late, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void test_running_ahead(enum kind kind, int count)
{
    for (int i = 0; i < 600; i++) {
        dawdle_if(i % 290 == 0 && rank == size - 1);
        run_trial((struct trial){.comm = MPI_COMM_WORLD,
                                 .kind = kind,
                                 .count = count,
                                 .root = kind == BCAST ? 0 : size - 1,
                                 .seed = (uint64_t)i});
    }
}

static void test_sleepers_wake(int count)
{
    uint64_t state = 3;

    for (enum kind kind = BARRIER; kind < KINDS; kind++) {
        for (int i = 0; i < 2; i++) {
            struct trial trial = draw_trial(&state, MPI_COMM_WORLD, kind, count, size);

            trial.form = PLAIN;
            trial.has_gaps = false;
            dawdle_if(rank == (trial.root + i) % size);
            run_trial(trial);
        }
    }
}

int main(void)
{
    start_kit(MPI_THREAD_SINGLE);

    test_barrier_holds();
    test_running_ahead(BCAST, 1);
    test_running_ahead(BCAST, 2000);
    test_running_ahead(GATHER, 20);
    test_running_ahead(REDUCE, 1);
    test_sleepers_wake(1);
    test_sleepers_wake(200000 / size / size);

    MPI_Finalize();
}

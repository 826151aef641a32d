/* Every collective that an intercommunicator has, between groups of unequal sizes, both ways.
 *
 * ranks: 2 3 8 17
 * settings: collective=p2p
 */
#include "kit.h"

static void try_all(MPI_Comm comm, int side, int roots)
{
    static uint64_t state = 4;
    const int counts[] = {0, 1, 256, 257, 1500};

    for (int i = 0; i < LENGTH_OF(counts); i++) {
        for (enum kind kind = BARRIER; kind < SCAN; kind++) {
            struct trial trial = draw_trial(&state, comm, kind, counts[i], roots);

            trial.side = side;
            run_trial(trial);
        }
    }
}

static void test_groups(int lower_size)
{
    int is_upper = rank >= lower_size;
    MPI_Comm local;
    MPI_Comm inter;

    MPI_Comm_split(MPI_COMM_WORLD, is_upper, 0, &local);
    MPI_Intercomm_create(local, 0, MPI_COMM_WORLD, is_upper ? 0 : lower_size, 0, &inter);

    try_all(inter, is_upper, lower_size);
    try_all(inter, !is_upper, size - lower_size);

    MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
    CHECK_FAILS(MPI_Scan(&rank, &is_upper, 1, MPI_INT, MPI_SUM, inter), MPI_ERR_COMM, "no scans");
    CHECK_FAILS(MPI_Allreduce(MPI_IN_PLACE, &is_upper, 1, MPI_INT, MPI_SUM, inter), MPI_ERR_BUFFER,
                "MPI_IN_PLACE");

    MPI_Comm_free(&inter);
    MPI_Comm_free(&local);
}

int main(void)
{
    start_kit(MPI_THREAD_SINGLE);

    test_groups(1);
    test_groups(size / 2);

    MPI_Finalize();
}

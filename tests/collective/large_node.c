/* The conformance kit, briefly, for more ranks than two levels of arrivals count. */
#include "coll/kit.h"

int main(void)
{
    uint64_t state = 5;

    start_kit(MPI_THREAD_SINGLE);

    for (enum kind kind = BARRIER; kind < KINDS; kind++) {
        for (int count = 1; count <= 40; count += 39) {
            struct trial trial = draw_trial(&state, MPI_COMM_WORLD, kind, count, size);

            trial.form = PLAIN;
            run_trial(trial);
        }
    }
    run_trial((struct trial){.comm = MPI_COMM_WORLD, .kind = ALLREDUCE, .count = 50000});

    MPI_Finalize();
}

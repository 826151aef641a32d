/* Every collective against the serial model, on each plugin alone and on all together.
 *
 * ranks: 1 2 3 4 5 6 7 8 9 17 64
 * settings: collective=p2p
 * settings: collective=shm
 */
#include "kit.h"

/* The bytes at which some plugin changes its algorithm: in a block, or in the blocks of all. */
static const int thresholds[] = {256, 496, 2048, 4096, 8192, 16384, 32768, 65536};

/* Trials in which all ranks together would move more words than this are left to smaller jobs. */
#define BUDGET 1500000

static uint64_t state = 1;

static long words_in_all(enum kind kind, int count)
{
    bool is_square = (kind >= ALLGATHER && kind <= ALLTOALLW) || kind == REDUCE_SCATTER_BLOCK ||
                     kind == REDUCE_SCATTER;

    return (long)count * size * (is_square ? size : 1);
}

static void try_count(int count)
{
    for (enum kind kind = BCAST; kind < KINDS; kind++)
        if (words_in_all(kind, count) <= BUDGET)
            run_trial(draw_trial(&state, MPI_COMM_WORLD, kind, count, size));
}

static void try_thresholds(void)
{
    int divisors[] = {1, size, size - 1};

    for (int i = 0; i < LENGTH_OF(thresholds); i++) {
        for (int j = 0; j < LENGTH_OF(divisors) && j < size; j++) {
            try_count(thresholds[i] / 8 / divisors[j]);
            try_count(thresholds[i] / 8 / divisors[j] + 1);
        }
    }
}

static void try_every_root(int count)
{
    const enum kind rooted[] = {BCAST, GATHER, GATHERV, SCATTER, SCATTERV, REDUCE};

    for (int root = 0; root < size; root++) {
        for (int i = 0; i < LENGTH_OF(rooted); i++) {
            struct trial trial = draw_trial(&state, MPI_COMM_WORLD, rooted[i], count, 1);

            trial.root = root;
            run_trial(trial);
        }
    }
}

static void try_every_variant(enum kind kind, int count)
{
    for (int variant = 0; variant < FORMS * 4; variant++) {
        struct trial trial = draw_trial(&state, MPI_COMM_WORLD, kind, count, size);

        trial.form = variant / 4;
        trial.in_place = variant & 1;
        trial.has_gaps = variant & 2;
        run_trial(trial);
    }
}

/* Streams that are longer than any ring, so that writers must wait for readers. */
static void try_long_streams(void)
{
    for (enum kind kind = BCAST; kind < KINDS; kind++) {
        bool has_many = kind == SCATTER || kind == SCATTERV || words_in_all(kind, 1) > size;
        int words = size > 32 ? 40000 : 150000;

        run_trial(draw_trial(&state, MPI_COMM_WORLD, kind, has_many ? words / size : words, size));
    }
}

int main(void)
{
    start_kit(MPI_THREAD_SINGLE);

    for (enum kind kind = BARRIER; kind < KINDS; kind++)
        try_every_variant(kind, 3);
    try_count(0);
    try_thresholds();
    try_every_root(2);
    try_every_root(size > 9 ? 1100 : 9000);
    try_long_streams();

    MPI_Finalize();
}

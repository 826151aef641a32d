/* Ranks that answer each other reuse the memory that a message came in. Bursts of any length and
 * of mixed sizes, in either direction or in both at once, still arrive intact.
 * ranks: 2 3
 * settings: transport.shm.pool=8K
 */
#include "check.h"

enum {
    ROUNDS = 600,
    LONGEST_BURST = 24,
    LARGEST = 40000
};

static unsigned char out[LONGEST_BURST][LARGEST];
static unsigned char in[LONGEST_BURST][LARGEST];

/* Every rank draws the same numbers. */
static uint64_t dice = 1;

static int draw_length(void)
{
    return random_below(&dice, LARGEST) >> random_below(&dice, 7);
}

static void pass_burst(int from, int to, bool is_mutual)
{
    int count = random_below(&dice, 3) ? 1 : 1 + random_below(&dice, LONGEST_BURST);
    int partner = from + to - rank;
    bool sends = rank == from || (is_mutual && rank == to);
    bool receives = rank == to || (is_mutual && rank == from);
    uint64_t seed = random_next(&dice);
    MPI_Request requests[LONGEST_BURST];
    int lengths[LONGEST_BURST];

    for (int i = 0; i < count; i++) {
        lengths[i] = draw_length();
        if (sends) {
            fill_pattern(out[i], (size_t)lengths[i], seed + (uint64_t)(i * size + rank));
            MPI_Isend(out[i], lengths[i], MPI_BYTE, partner, 0, MPI_COMM_WORLD, &requests[i]);
        }
    }

    for (int i = 0; i < count && receives; i++) {
        MPI_Recv(in[i], LARGEST, MPI_BYTE, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK(has_pattern(in[i], (size_t)lengths[i], seed + (uint64_t)(i * size + partner)));
    }
    if (sends)
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

int main(void)
{
    start_test();

    for (int round = 0; round < ROUNDS; round++) {
        int from = random_below(&dice, size);
        int to = (from + 1 + random_below(&dice, size - 1)) % size;

        pass_burst(from, to, random_below(&dice, 4) == 0);
    }
    return MPI_Finalize();
}

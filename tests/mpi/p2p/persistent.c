/* MPI_Startall with MPI_Waitsome among all ranks, also with the smallest buffers that can be set.
 * The busy peers change over time, so the receivers' sets of polled rings do too.
 * ranks: 2 13 64
 * settings: engine.credit=0 transport.shm.pool=0
 */
#include "check.h"

enum {
    WORDS = 300,
    MOST_RANKS = 64
};

static int out[MOST_RANKS][WORDS];
static int in[MOST_RANKS][WORDS];
static MPI_Request requests[MOST_RANKS][2];

static void exchange_with(int first_shift, int shifts, int round)
{
    int indices[2 * MOST_RANKS];
    int finished = 0;
    int count;

    for (int shift = first_shift; shift < first_shift + shifts; shift++)
        out[shift][0] = out[shift][WORDS - 1] = round * MOST_RANKS + rank;

    MPI_Startall(2 * shifts, requests[first_shift]);
    while (MPI_Waitsome(2 * size, requests[0], &count, indices, MPI_STATUSES_IGNORE),
           count != MPI_UNDEFINED)
        finished += count;
    CHECK_EQUAL(finished, 2 * shifts);

    for (int shift = first_shift; shift < first_shift + shifts; shift++) {
        CHECK_EQUAL(in[shift][0], round * MOST_RANKS + (rank + size - shift) % size);
        CHECK_EQUAL(in[shift][WORDS - 1], in[shift][0]);
    }
}

int main(void)
{
    start_test();
    for (int shift = 0; shift < size; shift++) {
        MPI_Recv_init(in[shift], WORDS, MPI_INT, (rank + size - shift) % size, 0, MPI_COMM_WORLD,
                      &requests[shift][0]);
        (shift % 2 ? MPI_Send_init : MPI_Ssend_init)(out[shift], WORDS, MPI_INT,
                                                     (rank + shift) % size, 0, MPI_COMM_WORLD,
                                                     &requests[shift][1]);
    }

    for (int round = 0; round < 4; round++)
        exchange_with(0, size, round);
    for (int round = 0; size == 13 && round < 4000; round++)
        exchange_with(round / 1000 * 3 + 1, 3, round);

    for (int i = 0; i < 2 * size; i++)
        MPI_Request_free(&requests[i / 2][i % 2]);
    return MPI_Finalize();
}

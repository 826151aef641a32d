/* Messages, and room in a full ring, come at moments that sweep across the one at which the waiting
 * rank falls asleep. A lost wake-up hangs.
 * ranks: 2 3
 */
#include "check.h"

enum {
    ROUNDS = 900,
    BURST = 400
};

static void compute_for(double seconds)
{
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        continue;
}

int main(void)
{
    uint64_t state = 1;

    start_test();
    for (int round = 0; round < ROUNDS; round++) {
        int sender = round % size;
        int receiver = (round + 1) % size;
        int messages = round % 5 ? 1 : BURST;
        double delay = 1e-6 * (480 + random_below(&state, 80));

        if (rank == (messages == 1 ? sender : receiver))
            compute_for(delay);

        for (int i = 0, value; i < messages; i++) {
            if (rank == sender)
                MPI_Send(&i, 1, MPI_INT, receiver, 0, MPI_COMM_WORLD);
            if (rank == receiver) {
                MPI_Recv(&value, 1, MPI_INT, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                CHECK_EQUAL(value, i);
            }
        }
    }
    return MPI_Finalize();
}

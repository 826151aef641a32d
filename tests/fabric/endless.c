/* Two ranks exchange messages of the given size for ever. Rank 1 prints its process id. */
#include "check.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    CHECK_EQUAL(argc, 2);

    int bytes = (int)strtol(argv[1], NULL, 10);
    char *message = allocate((size_t)bytes);

    start_test();
    for (uint64_t round = 0;; round++) {
        if (round % 2 == (uint64_t)rank) {
            fill_pattern(message, (size_t)bytes, round);
            MPI_Send(message, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(message, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            CHECK(has_pattern(message, (size_t)bytes, round));
        }

        if (round == 4 && rank == 1) {
            printf("%d\n", getpid());
            fflush(stdout);
        }
    }
}

/* Rank 0 says its pid and waits for the end of its input. The others say theirs, and wait for it in
 * a receive, a synchronous send and a barrier. */
#include "check.h"

#include <unistd.h>

int main(void)
{
    start_test();
    printf("%d\n", (int)getpid());
    fflush(stdout);

    if (rank == 0) {
        while (getchar() != EOF)
            continue;
        MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(NULL, 0, MPI_INT, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (rank == 2) {
        MPI_Ssend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }

    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}

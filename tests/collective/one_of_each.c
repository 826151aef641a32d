/* A few collectives, for tests that read the log or the errors. */
#include "check.h"

int main(void)
{
    static double words[100000];

    start_test();

    MPI_Allreduce(MPI_IN_PLACE, words, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(words, LENGTH_OF(words), MPI_DOUBLE, 0, MPI_COMM_WORLD);

    MPI_Finalize();
}

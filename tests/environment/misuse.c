/* Makes the mistake that its argument names, under the default error handler. */
#include "check.h"

int main(int argc, char **argv)
{
    const char *mistake = argv[argc - 1];

    if (strcmp(mistake, "early") == 0)
        MPI_Barrier(MPI_COMM_WORLD);

    start_test();
    if (strcmp(mistake, "rank") == 0 && rank == 1)
        MPI_Send(NULL, 0, MPI_INT, 7, 0, MPI_COMM_WORLD);
    MPI_Finalize();

    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return 0;
}

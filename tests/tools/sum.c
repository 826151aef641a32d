/* The smallest useful MPI program, in what C and C++ have in common. */
#include <mpi.h>

#include <stdio.h>

int main(int count, char **arguments)
{
    int rank;
    int sum;

    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("sum %d\n", sum);
    return MPI_Finalize();
}

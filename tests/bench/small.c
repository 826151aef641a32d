/* The nanoseconds that a small message takes, as rank 0 prints them: between two ranks, or on one
 * rank to itself, where no distance between cores hides a binding's cost. small.F90 is the same. */
#include <mpi.h>

#include <stdio.h>

#define BATCHES 50
#define TURNS 2000

int main(void)
{
    double message = 0;
    double best = 1;
    MPI_Status status;
    int rank;
    int size;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    for (int batch = 0; batch < BATCHES; batch++) {
        double start = MPI_Wtime();

        for (int turn = 0; turn < TURNS; turn++) {
            if (rank == 0)
                MPI_Send(&message, 1, MPI_DOUBLE, size - 1, 0, MPI_COMM_WORLD);
            MPI_Recv(&message, 1, MPI_DOUBLE, size - 1 - rank, 0, MPI_COMM_WORLD, &status);
            if (rank == 1)
                MPI_Send(&message, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        }

        double each = (MPI_Wtime() - start) / TURNS / size;
        best = each < best ? each : best;
    }

    if (rank == 0)
        printf("%.1f\n", best * 1e9);
    return MPI_Finalize();
}

/* Rank 0 prints the size of the world and the first word of the library's name. */
#include <mpi.h>

#include <stdio.h>
#include <string.h>

int main(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int rank;
    int size;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Get_library_version(version, &(int){0});
    if (rank == 0)
        printf("%d %.*s\n", size, (int)strcspn(version, " "), version);
    return MPI_Finalize();
}

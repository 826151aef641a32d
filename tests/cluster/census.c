/* Hears from every rank, and prints the job as "HOST/RANKS SHARING MEMORY" for each in order. */
#include "check.h"

enum {
    ENTRY_SIZE = MPI_MAX_PROCESSOR_NAME + 16
};

int main(void)
{
    char host[MPI_MAX_PROCESSOR_NAME];
    char entry[ENTRY_SIZE];
    int length, sum, neighbours;
    MPI_Comm node;

    start_test();
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(sum, size * (size - 1) / 2);

    MPI_Get_processor_name(host, &length);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);
    snprintf(entry, sizeof entry, "%s/%d", host, neighbours);

    if (rank > 0)
        MPI_Send(entry, ENTRY_SIZE, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    for (int other = 0; rank == 0 && other < size; other++) {
        if (other > 0)
            MPI_Recv(entry, ENTRY_SIZE, MPI_CHAR, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("%s%s", entry, other < size - 1 ? " " : "\n");
    }
    return MPI_Finalize();
}

/* Replaces some MPI_ functions, and prints how often each was called. The library's own use of
 * barriers, gathers and waits must not show. */
#include "check.h"

static int calls;

int MPI_Barrier(MPI_Comm comm)
{
    calls += 1;
    return PMPI_Barrier(comm);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    calls += 10;
    return PMPI_Wait(request, status);
}

int MPI_Pcontrol(int level, ...)
{
    calls += 100;
    return PMPI_Pcontrol(level);
}

int main(void)
{
    MPI_Comm comm;

    start_test();
    MPI_Pcontrol(1, "ignored");
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
    MPI_Barrier(comm);
    MPI_Sendrecv_replace(&size, 1, MPI_INT, rank, 0, rank, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Finalize();

    printf("%d\n", calls);
    return 0;
}

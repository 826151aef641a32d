/* The part of modern.f90 that is in C. */
#include "check.h"

static int sends;

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm)
{
    sends++;
    return PMPI_Send(buffer, count, type, dest, tag, comm);
}

int sends_seen_in_c(void)
{
    return sends;
}

void look_from_c(const MPI_Fint *handle, int key, const MPI_F08_status *given,
                 const MPI_F08_status *ignored)
{
    MPI_Comm comm = MPI_Comm_f2c(*handle);
    MPI_Status status;
    MPI_Aint *attribute;
    int found;
    int count;

    MPI_Comm_get_attr(comm, key, &attribute, &found);
    CHECK(found && *attribute == 42 && MPI_Comm_c2f(comm) == *handle);
    MPI_Comm_set_attr(comm, key, (void *)43);

    MPI_Status_f082c(given, &status);
    MPI_Get_count(&status, MPI_INTEGER, &count);
    CHECK(status.MPI_TAG == 8 && count == 1 && ignored == MPI_F08_STATUS_IGNORE);
}

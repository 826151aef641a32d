#include "request/status.h"

#include "datatype/datatype.h"
#include "procedures.h"

int mpi_get_count(const MPI_Status *status, struct datatype *datatype, MPI_Count *count)
{
    MPI_Count bytes = status_bytes(status);

    if (datatype->size == 0)
        *count = bytes == 0 ? 0 : MPI_UNDEFINED;
    else
        *count = bytes % datatype->size == 0 ? bytes / datatype->size : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int mpi_test_cancelled(const MPI_Status *status, int *flag)
{
    *flag = status_cancelled(status);
    return MPI_SUCCESS;
}

int mpi_status_set_cancelled(MPI_Status *status, int flag)
{
    status_set_hidden(status, status_bytes(status), flag);
    return MPI_SUCCESS;
}

int mpi_status_get_error(const MPI_Status *status, int *err)
{
    *err = status->MPI_ERROR;
    return MPI_SUCCESS;
}

int mpi_status_set_error(MPI_Status *status, int err)
{
    status->MPI_ERROR = err;
    return MPI_SUCCESS;
}

int mpi_status_get_source(const MPI_Status *status, int *source)
{
    *source = status->MPI_SOURCE;
    return MPI_SUCCESS;
}

int mpi_status_set_source(MPI_Status *status, int source)
{
    status->MPI_SOURCE = source;
    return MPI_SUCCESS;
}

int mpi_status_get_tag(const MPI_Status *status, int *tag)
{
    *tag = status->MPI_TAG;
    return MPI_SUCCESS;
}

int mpi_status_set_tag(MPI_Status *status, int tag)
{
    status->MPI_TAG = tag;
    return MPI_SUCCESS;
}

/* Sizes, bounds, names, counts of elements, and addresses. */
#include "base/name.h"
#include "datatype/datatype.h"
#include "datatype/signature.h"
#include "error/error.h"
#include "procedures.h"
#include "request/status.h"

#include <inttypes.h>
#include <stdlib.h>

int mpi_type_size(struct datatype *datatype, MPI_Count *size)
{
    *size = datatype->size;
    return MPI_SUCCESS;
}

int mpi_type_get_extent(struct datatype *datatype, MPI_Count *lb, MPI_Count *extent)
{
    *lb = datatype->lower_bound;
    *extent = datatype->extent;
    return MPI_SUCCESS;
}

int mpi_type_get_true_extent(struct datatype *datatype, MPI_Count *true_lb, MPI_Count *true_extent)
{
    *true_lb = datatype->true_lower_bound;
    *true_extent = datatype->true_extent;
    return MPI_SUCCESS;
}

int mpi_type_get_name(struct datatype *datatype, char *type_name, int *resultlen)
{
    *resultlen =
        (int)(stpcpy(type_name, datatype ? datatype->name : "MPI_DATATYPE_NULL") - type_name);
    return MPI_SUCCESS;
}

int mpi_type_set_name(struct datatype *datatype, const char *type_name)
{
    char kept[MPI_MAX_OBJECT_NAME];

    name_set(kept, type_name);

    char *name = strdup(kept);
    if (!name)
        return fail_no_memory();

    if (datatype->owns_name)
        free((char *)datatype->name);
    datatype->name = name;
    datatype->owns_name = true;
    return MPI_SUCCESS;
}

int mpi_get_elements(const MPI_Status *status, struct datatype *datatype, MPI_Count *count)
{
    *count = signature_convert(datatype->signature, status_bytes(status), IN_BYTES, IN_ELEMENTS);
    return MPI_SUCCESS;
}

int mpi_status_set_elements(MPI_Status *status, struct datatype *datatype, MPI_Count count)
{
    MPI_Count bytes = signature_convert(datatype->signature, count, IN_ELEMENTS, IN_BYTES);

    if (bytes == MPI_UNDEFINED)
        return fail(MPI_ERR_COUNT, "count is %" PRId64 ", but %s", count,
                    datatype->size ? "a status cannot hold so many bytes" : "datatype is empty");

    status_set_hidden(status, bytes, status_cancelled(status));
    return MPI_SUCCESS;
}

int mpi_get_address(const void *location, MPI_Aint *address)
{
    *address = (MPI_Aint)location;
    return MPI_SUCCESS;
}

MPI_Aint mpi_aint_add(MPI_Aint base, MPI_Aint disp)
{
    return (MPI_Aint)((uintptr_t)base + (uintptr_t)disp);
}

MPI_Aint mpi_aint_diff(MPI_Aint addr1, MPI_Aint addr2)
{
    return (MPI_Aint)((uintptr_t)addr1 - (uintptr_t)addr2);
}

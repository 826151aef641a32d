/* The C calls for the attributes of communicators and datatypes. */
#include "attribute/attribute.h"
#include "attribute/keyval.h"
#include "comm/comm.h"
#include "datatype/datatype.h"
#include "engine/engine.h"
#include "error/error.h"
#include "procedures.h"

#include <limits.h>

int error_last_used_code = MPI_ERR_LASTCODE;

int mpi_comm_create_keyval(MPI_Comm_copy_attr_function *comm_copy_attr_fn,
                           MPI_Comm_delete_attr_function *comm_delete_attr_fn, int *comm_keyval,
                           void *extra_state)
{
    return keyval_create(&comm_class, (any_function *)comm_copy_attr_fn,
                         (any_function *)comm_delete_attr_fn, extra_state, comm_keyval);
}

int mpi_comm_free_keyval(int *comm_keyval)
{
    return keyval_free(&comm_class, comm_keyval);
}

int mpi_comm_set_attr(struct comm *comm, int comm_keyval, void *attribute_val)
{
    return attribute_set(comm, comm_keyval, attribute_val);
}

/* NULL if the key is not one of those that every communicator has. */
static const int *predefined_value(int key)
{
    static const int largest_tag = INT_MAX;
    static const int every_rank = MPI_ANY_SOURCE;
    static const int no_rank = MPI_PROC_NULL;
    static const int truth[] = {false, true};

    switch (key) {
    case MPI_TAG_UB:
        return &largest_tag;
    case MPI_IO:
        return &every_rank;
    case MPI_HOST:
        return &no_rank;
    case MPI_WTIME_IS_GLOBAL:
        return &truth[engine_job->node_count == 1];
    case MPI_APPNUM:
        return &engine_job->application;
    case MPI_UNIVERSE_SIZE:
        return &engine_job->universe_size;
    case MPI_LASTUSEDCODE:
        return &error_last_used_code;
    default:
        return NULL;
    }
}

int mpi_comm_get_attr(struct comm *comm, int comm_keyval, void *attribute_val, int *flag)
{
    const int *predefined = predefined_value(comm_keyval);

    if (!predefined)
        return attribute_get(comm, comm_keyval, attribute_val, flag);
    if (!attribute_val)
        return fail(MPI_ERR_ARG, "attribute_val is NULL");

    *(const int **)attribute_val = predefined;
    *flag = true;
    return MPI_SUCCESS;
}

int mpi_comm_delete_attr(struct comm *comm, int comm_keyval)
{
    return attribute_delete(comm, comm_keyval);
}

int mpi_type_create_keyval(MPI_Type_copy_attr_function *type_copy_attr_fn,
                           MPI_Type_delete_attr_function *type_delete_attr_fn, int *type_keyval,
                           void *extra_state)
{
    return keyval_create(&datatype_class, (any_function *)type_copy_attr_fn,
                         (any_function *)type_delete_attr_fn, extra_state, type_keyval);
}

int mpi_type_free_keyval(int *type_keyval)
{
    return keyval_free(&datatype_class, type_keyval);
}

int mpi_type_set_attr(struct datatype *datatype, int type_keyval, void *attribute_val)
{
    return attribute_set(datatype, type_keyval, attribute_val);
}

int mpi_type_get_attr(struct datatype *datatype, int type_keyval, void *attribute_val, int *flag)
{
    return attribute_get(datatype, type_keyval, attribute_val, flag);
}

int mpi_type_delete_attr(struct datatype *datatype, int type_keyval)
{
    return attribute_delete(datatype, type_keyval);
}

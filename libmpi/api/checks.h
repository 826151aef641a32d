/* Checks of single arguments, and stores of single results. Each takes the parameter's name, and
 * gives MPI_SUCCESS or the class of a failure that it has described. */
#ifndef KEEL_API_CHECKS_H
#define KEEL_API_CHECKS_H

#include "comm/comm.h"
#include "datatype/datatype.h"
#include "error/error.h"

#include <inttypes.h>

COLD int fail_rank(int error, const char *name, int rank, const struct comm *comm);
COLD int check_odd_buffer(const char *name, const void *buffer, MPI_Count count,
                          const struct datatype *type);

static inline int check_pointer(const char *name, const void *pointer)
{
    return pointer ? MPI_SUCCESS : fail(MPI_ERR_ARG, "%s is NULL", name);
}

static inline int check_callback(const char *name, bool given)
{
    return given ? MPI_SUCCESS : fail(MPI_ERR_ARG, "%s is NULL", name);
}

static inline int check_array(const char *name, const void *array, MPI_Count length)
{
    return length > 0 ? check_pointer(name, array) : MPI_SUCCESS;
}

static inline int check_not_negative(int error, const char *name, MPI_Count value)
{
    if (value < 0)
        return fail(error, "%s is %" PRId64 ", but must not be negative", name, value);
    return MPI_SUCCESS;
}

static inline int check_natural(const char *name, MPI_Count value)
{
    return check_not_negative(MPI_ERR_ARG, name, value);
}

static inline int check_count(const char *name, MPI_Count count)
{
    return check_not_negative(MPI_ERR_COUNT, name, count);
}

static inline int check_tag(const char *name, int tag)
{
    return check_not_negative(MPI_ERR_TAG, name, tag);
}

static inline int check_any_tag(const char *name, int tag)
{
    return tag == MPI_ANY_TAG ? MPI_SUCCESS : check_tag(name, tag);
}

static inline int check_dest(const char *name, int rank, const struct comm *comm)
{
    if (likely(comm_has_peer(comm, rank)) || rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return surely_failed(fail_rank(MPI_ERR_RANK, name, rank, comm));
}

static inline int check_source(const char *name, int rank, const struct comm *comm)
{
    return rank == MPI_ANY_SOURCE ? MPI_SUCCESS : check_dest(name, rank, comm);
}

static inline int check_root(const char *name, int root, const struct comm *comm)
{
    if (likely(comm_has_peer(comm, root)) ||
        (comm_is_inter(comm) && (root == MPI_ROOT || root == MPI_PROC_NULL)))
        return MPI_SUCCESS;
    return surely_failed(fail_rank(MPI_ERR_ROOT, name, root, comm));
}

/* Programs give MPI_DATATYPE_NULL for no elements, and other MPIs let them. */
static inline MPI_Datatype type_for(MPI_Count count, MPI_Datatype handle)
{
    return unlikely(handle == MPI_DATATYPE_NULL) && count == 0 ? MPI_BYTE : handle;
}

static inline int check_committed(const char *name, const struct datatype *type)
{
    if (likely(!type || type->committed))
        return MPI_SUCCESS;
    return fail(MPI_ERR_TYPE, "%s has not been committed with MPI_Type_commit", name);
}

/* The count and the type are valid already. */
static inline int check_buffer(const char *name, const void *buffer, MPI_Count count,
                               const struct datatype *type)
{
    MPI_Count size;

    if (likely((uintptr_t)buffer > (uintptr_t)MPI_IN_PLACE &&
               !__builtin_mul_overflow(count, type->size, &size) &&
               (likely(type->contiguous) || !__builtin_mul_overflow(count, type->extent, &size))))
        return MPI_SUCCESS;
    return check_odd_buffer(name, buffer, count, type);
}

/* Stores into a number of `width` bytes. What does not fit is MPI_UNDEFINED, or an error. */
int store_count(const char *name, void *place, size_t width, MPI_Count value);
int store_exactly(const char *name, void *place, size_t width, MPI_Count value);

/* Publishes an object into the handle at `place`. NULL gives the class's null handle. Without
 * a place, the object is released. */
int store_handle(const struct object_class *class, void *object, void *place);

static inline int withdraw_handle(void *object)
{
    object_withdraw(object);
    return MPI_SUCCESS;
}

#endif

#include "api/checks.h"

#include <limits.h>
#include <string.h>

int fail_rank(int error, const char *name, int rank, const struct comm *comm)
{
    int size = comm->peers->size;

    return fail(error, "%s is %d, but %s has %d %srank%s", name, rank, comm_label(comm), size,
                comm_is_inter(comm) ? "remote " : "", size == 1 ? "" : "s");
}

int check_odd_buffer(const char *name, const void *buffer, MPI_Count count,
                     const struct datatype *type)
{
    MPI_Count size;

    if (__builtin_mul_overflow(count, type->size, &size))
        return fail(MPI_ERR_COUNT,
                    "%s would hold %" PRId64 " elements of %" PRId64 " bytes, which is too much",
                    name, count, type->size);
    if (size == 0)
        return MPI_SUCCESS;
    if (__builtin_mul_overflow(count - 1, type->extent, &size))
        return fail(MPI_ERR_COUNT,
                    "%s would hold %" PRId64 " elements that are %jd bytes apart, which is too far",
                    name, count, (intmax_t)type->extent);
    if (buffer == MPI_IN_PLACE)
        return fail(MPI_ERR_BUFFER, "%s is MPI_IN_PLACE, which is not allowed here", name);

    /* NULL is also MPI_BOTTOM, which goes with a type of absolute addresses. */
    if (!buffer && type->true_lower_bound == 0)
        return fail(MPI_ERR_BUFFER, "%s is NULL, but its count is %" PRId64, name, count);
    return MPI_SUCCESS;
}

static bool fits(MPI_Count value, size_t width)
{
    return width > sizeof(int) || (value >= INT_MIN && value <= INT_MAX);
}

int store_count(const char *name, void *place, size_t width, MPI_Count value)
{
    return store_exactly(name, place, width, fits(value, width) ? value : MPI_UNDEFINED);
}

int store_exactly(const char *name, void *place, size_t width, MPI_Count value)
{
    if (!fits(value, width))
        return fail(MPI_ERR_VALUE_TOO_LARGE,
                    "%s is %" PRId64 ", which an int cannot hold; call the _c form", name, value);

    if (width == sizeof(int))
        *(int *)place = (int)value;
    else
        *(MPI_Count *)place = value;
    return MPI_SUCCESS;
}

int store_handle(const struct object_class *class, void *object, void *place)
{
    if (!place) {
        object_release(object);
        return MPI_SUCCESS;
    }

    int code = object ? object_publish(object) : MPI_SUCCESS;
    const void *handle = object && !code ? object_handle(object) : class->null_handle;

    memcpy(place, &handle, sizeof handle);
    return code;
}

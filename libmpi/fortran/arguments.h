/* Turns Fortran's arguments into those of the C interface that this is compiled for, and back. */
#ifndef KEEL_FORTRAN_ARGUMENTS_H
#define KEEL_FORTRAN_ARGUMENTS_H

#include "binding/binding.h"
#include "binding/scratch.h"
#include "fortran/strings.h"

/* Exports `lower`_ as other compilers, and gfortran with other flags, would name it. */
#define SPELLINGS(lower, upper)                                                                    \
    ALIAS(lower##_, lower##_bare, #lower);                                                         \
    ALIAS(lower##_, lower##_twice, #lower "__");                                                   \
    ALIAS(lower##_, lower##_upper, #upper)

/* The second is for MPI_Keyval_create, whose attributes are default integers. */
extern const struct adapters fortran_adapters, old_fortran_adapters;

/* NULL for MPI_CONVERSION_FN_NULL. */
any_function *conversion_f2c(any_function *function);

/* `value` is what C has been given for the attribute. */
MPI_Aint attribute_c2f(enum handle_class of, intptr_t handle, int key, void *value);
void mark_attribute(enum handle_class of, intptr_t handle, int key, int width);

/* mpi_f08 may leave it out. */
static inline void give_code(int *ierror, int code)
{
    if (ierror)
        *ierror = code;
}

static inline void *buffer_f2c(void *buffer)
{
    if (unlikely(buffer == FORTRAN_BOTTOM))
        return MPI_BOTTOM;
    if (unlikely(buffer == FORTRAN_IN_PLACE))
        return MPI_IN_PLACE;
    return unlikely(buffer == FORTRAN_BUFFER_AUTOMATIC) ? MPI_BUFFER_AUTOMATIC : buffer;
}

static inline void *buffer_c2f(void *buffer)
{
    return buffer == MPI_BUFFER_AUTOMATIC ? FORTRAN_BUFFER_AUTOMATIC : buffer;
}

/* In every interface a status has the same layout in both languages. Programs mix up the two
 * sentinels, and other MPIs bear with them. */
static inline MPI_Status *status_f2c(int *status)
{
    bool is_ignored = status == FORTRAN_STATUS_IGNORE || status == FORTRAN_STATUSES_IGNORE;

    return is_ignored ? MPI_STATUS_IGNORE : (MPI_Status *)status;
}

static inline int *weights_f2c(int *weights)
{
    if (weights == FORTRAN_UNWEIGHTED)
        return MPI_UNWEIGHTED;
    return weights == FORTRAN_WEIGHTS_EMPTY ? MPI_WEIGHTS_EMPTY : weights;
}

static inline int *errcodes_f2c(int *errcodes)
{
    return errcodes == FORTRAN_ERRCODES_IGNORE ? MPI_ERRCODES_IGNORE : errcodes;
}

static inline void indices_c2f(int *indices, int count)
{
    for (int i = 0; i < count; i++)
        indices[i] += indices[i] != MPI_UNDEFINED;
}

/* In every interface, datatypes, info objects and requests have handles of one type's kind. */
static inline void *handles_f2c(struct scratch *scratch, enum handle_class of, const int *array,
                                int64_t count)
{
    MPI_Request *handles = scratch_take(scratch, count, sizeof *handles);

    for (int64_t i = 0; handles && i < count; i++)
        handles[i] = (MPI_Request)handle_f2c(of, array[i]);
    return handles;
}

/* Completion changes a request only to the null one. */
static inline void completions_c2f(int *array, int64_t count, const MPI_Request *requests)
{
    int null = handle_c2f(CLASS_REQUEST, (intptr_t)MPI_REQUEST_NULL);

    for (int64_t i = 0; i < count; i++)
        if (requests[i] == MPI_REQUEST_NULL)
            array[i] = null;
}

static inline MPI_Datatype *datatypes_to_fill(struct scratch *scratch, int64_t count)
{
    MPI_Datatype *types = scratch_take(scratch, count, sizeof *types);

    for (int64_t i = 0; types && i < count; i++)
        types[i] = MPI_DATATYPE_NULL;
    return types;
}

static inline void datatypes_c2f(int *array, int64_t count, const MPI_Datatype *types)
{
    for (int64_t i = 0; i < count && types[i] != MPI_DATATYPE_NULL; i++)
        array[i] = handle_c2f(CLASS_DATATYPE, (intptr_t)types[i]);
}

#endif

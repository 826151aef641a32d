/* Attributes as Fortran sees them, and the predefined callbacks. */
#include "fortran/arguments.h"

MPI_Aint attribute_c2f(enum handle_class of, intptr_t handle, int key, void *value)
{
    int native_key = (int)import_keyval(key);

    if (native_key >= FIRST_HANDLE)
        return keel_bridge()->attribute_number(of, import_handle(of, handle), native_key);
    if (native_key == NATIVE_WIN_BASE)
        return (MPI_Aint)value;
    return native_key == NATIVE_WIN_SIZE ? *(MPI_Aint *)value : *(int *)value;
}

void mark_attribute(enum handle_class of, intptr_t handle, int key, int width)
{
    keel_bridge()->mark_attribute(of, import_handle(of, handle), key, width);
}

EXPORTED void mpi_null_copy_fn_(UNUSED int *handle, UNUSED int *key, UNUSED void *extra_state,
                                UNUSED void *value, UNUSED void *copy, int *wanted, int *ierror)
{
    *wanted = false;
    *ierror = MPI_SUCCESS;
}

EXPORTED void mpi_dup_fn_(UNUSED int *handle, UNUSED int *key, UNUSED int *extra_state,
                          const int *value, int *copy, int *wanted, int *ierror)
{
    *copy = *value;
    *wanted = true;
    *ierror = MPI_SUCCESS;
}

EXPORTED void mpi_comm_dup_fn_(UNUSED int *handle, UNUSED int *key, UNUSED MPI_Aint *extra_state,
                               const MPI_Aint *value, MPI_Aint *copy, int *wanted, int *ierror)
{
    *copy = *value;
    *wanted = true;
    *ierror = MPI_SUCCESS;
}

EXPORTED void mpi_null_delete_fn_(UNUSED int *handle, UNUSED int *key, UNUSED void *value,
                                  UNUSED void *extra_state, int *ierror)
{
    *ierror = MPI_SUCCESS;
}

/* Only its address counts. */
EXPORTED void mpi_conversion_fn_null_(void)
{
}

any_function *conversion_f2c(any_function *function)
{
    return function == mpi_conversion_fn_null_ ? NULL : function;
}

#define SAME(function, lower, upper)                                                               \
    ALIAS(function, lower##_usual, #lower "_");                                                    \
    ALIAS(function, lower##_bare, #lower);                                                         \
    ALIAS(function, lower##_twice, #lower "__");                                                   \
    ALIAS(function, lower##_upper, #upper)

SPELLINGS(mpi_null_copy_fn, MPI_NULL_COPY_FN);
SAME(mpi_null_copy_fn_, mpi_comm_null_copy_fn, MPI_COMM_NULL_COPY_FN);
SAME(mpi_null_copy_fn_, mpi_type_null_copy_fn, MPI_TYPE_NULL_COPY_FN);
SAME(mpi_null_copy_fn_, mpi_win_null_copy_fn, MPI_WIN_NULL_COPY_FN);

SPELLINGS(mpi_dup_fn, MPI_DUP_FN);
SPELLINGS(mpi_comm_dup_fn, MPI_COMM_DUP_FN);
SAME(mpi_comm_dup_fn_, mpi_type_dup_fn, MPI_TYPE_DUP_FN);
SAME(mpi_comm_dup_fn_, mpi_win_dup_fn, MPI_WIN_DUP_FN);

SPELLINGS(mpi_null_delete_fn, MPI_NULL_DELETE_FN);
SAME(mpi_null_delete_fn_, mpi_comm_null_delete_fn, MPI_COMM_NULL_DELETE_FN);
SAME(mpi_null_delete_fn_, mpi_type_null_delete_fn, MPI_TYPE_NULL_DELETE_FN);
SAME(mpi_null_delete_fn_, mpi_win_null_delete_fn, MPI_WIN_NULL_DELETE_FN);

SPELLINGS(mpi_conversion_fn_null, MPI_CONVERSION_FN_NULL);
SAME(mpi_conversion_fn_null_, mpi_conversion_fn_null_c, MPI_CONVERSION_FN_NULL_C);

/* What Open MPI's headers make programs import, beyond the standard's functions and the objects. */
#include "abi/extensions.h"

COMMON_BLOCK int mpi_fortran_bottom_, mpi_fortran_in_place_, mpi_fortran_errcodes_ignore_,
    mpi_fortran_unweighted_, mpi_fortran_weights_empty_, mpi_fortran_buffer_automatic_,
    mpi_fortran_status_ignore_[6], mpi_fortran_statuses_ignore_[6];
COMMON_BLOCK char mpi_fortran_argv_null_, mpi_fortran_argvs_null_;

COPYING_CALLBACK(OMPI_C_MPI_DUP_FN)
ALIAS(OMPI_C_MPI_DUP_FN, comm_dup, "OMPI_C_MPI_COMM_DUP_FN");
ALIAS(OMPI_C_MPI_DUP_FN, type_dup, "OMPI_C_MPI_TYPE_DUP_FN");
ALIAS(OMPI_C_MPI_DUP_FN, win_dup, "OMPI_C_MPI_WIN_DUP_FN");

EXPORTED int OMPI_C_MPI_NULL_COPY_FN(UNUSED MPI_Comm comm, UNUSED int key, UNUSED void *extra_state,
                                     UNUSED void *value, UNUSED void *copy, int *wanted)
{
    *wanted = false;
    return MPI_SUCCESS;
}

ALIAS(OMPI_C_MPI_NULL_COPY_FN, comm_null_copy, "OMPI_C_MPI_COMM_NULL_COPY_FN");
ALIAS(OMPI_C_MPI_NULL_COPY_FN, type_null_copy, "OMPI_C_MPI_TYPE_NULL_COPY_FN");
ALIAS(OMPI_C_MPI_NULL_COPY_FN, win_null_copy, "OMPI_C_MPI_WIN_NULL_COPY_FN");

EXPORTED int OMPI_C_MPI_NULL_DELETE_FN(UNUSED MPI_Comm comm, UNUSED int key, UNUSED void *value,
                                       UNUSED void *extra_state)
{
    return MPI_SUCCESS;
}

ALIAS(OMPI_C_MPI_NULL_DELETE_FN, comm_null_delete, "OMPI_C_MPI_COMM_NULL_DELETE_FN");
ALIAS(OMPI_C_MPI_NULL_DELETE_FN, type_null_delete, "OMPI_C_MPI_TYPE_NULL_DELETE_FN");
ALIAS(OMPI_C_MPI_NULL_DELETE_FN, win_null_delete, "OMPI_C_MPI_WIN_NULL_DELETE_FN");

/* Before version 5, every C++ program links libmpi_cxx, which imports these. */
COMMON_BLOCK char ompi_errcode_intern_lastused[4], ompi_errcodes_intern[120],
    ompi_mpi_errors_throw_exceptions[1024], ompi_registered_datareps[64];
CXX_HOOK(ompi_attr_create_keyval)
CXX_HOOK(ompi_errhandler_create)
CXX_HOOK(ompi_errhandler_invoke)
CXX_HOOK(ompi_op_set_cxx_callback)

ABSENT_FEATURE(MPIX_Query_cuda_support)
ABSENT_FEATURE(MPIX_Query_rocm_support)

/* Fault tolerance. */
UNSUPPORTED_ON_COMM(MPIX_Comm_ack_failed)
UNSUPPORTED_ON_COMM(MPIX_Comm_agree)
UNSUPPORTED_ON_COMM(MPIX_Comm_failure_ack)
UNSUPPORTED_ON_COMM(MPIX_Comm_failure_get_acked)
UNSUPPORTED_ON_COMM(MPIX_Comm_get_failed)
UNSUPPORTED_ON_COMM(MPIX_Comm_iagree)
UNSUPPORTED_ON_COMM(MPIX_Comm_revoke)
UNSUPPORTED_ON_COMM(MPIX_Comm_shrink)

/* Nothing can have revoked it. */
EXPORTED int MPIX_Comm_is_revoked(MPI_Comm comm, int *flag)
{
    *flag = false;
    return PMPI_Comm_size(comm, &(int){0});
}

UNSUPPORTED(MPI_Session_set_info)
UNSUPPORTED(OMPI_Affinity_str)

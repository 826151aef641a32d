/* What MPICH's header makes programs import, beyond the standard's functions. */
#include "abi/extensions.h"

COMMON_BLOCK int mpipriv1_[7], mpipriv2_[6], mpifcmb5_[1], mpifcmb9_[1], mpifcmba_[1];
COMMON_BLOCK char mpiprivc_[2];

/* These are variables there, so they may hold Keel's own values. */
EXPORTED void *const unweighted __asm__("MPI_UNWEIGHTED") = MPI_UNWEIGHTED;
EXPORTED void *const weights_empty __asm__("MPI_WEIGHTS_EMPTY") = MPI_WEIGHTS_EMPTY;
EXPORTED void *const all_handles __asm__("MPI_T_PVAR_ALL_HANDLES") = MPI_T_PVAR_ALL_HANDLES;

COPYING_CALLBACK(MPIR_Dup_fn)

CXX_HOOK(MPII_Errhandler_set_cxx)
CXX_HOOK(MPII_Keyval_set_proxy)
CXX_HOOK(MPII_Op_set_cxx)

ABSENT_FEATURE(MPIX_Query_cuda_support)
ABSENT_FEATURE(MPIX_Query_hip_support)
ABSENT_FEATURE(MPIX_Query_ze_support)

EXPORTED int MPIX_GPU_query_support(int kind, int *is_supported)
{
    (void)kind;
    *is_supported = false;
    return MPI_SUCCESS;
}

/* Fault tolerance. */
UNSUPPORTED_ON_COMM(MPIX_Comm_agree)
UNSUPPORTED_ON_COMM(MPIX_Comm_failure_ack)
UNSUPPORTED_ON_COMM(MPIX_Comm_failure_get_acked)
UNSUPPORTED_ON_COMM(MPIX_Comm_get_failed)
UNSUPPORTED_ON_COMM(MPIX_Comm_revoke)
UNSUPPORTED_ON_COMM(MPIX_Comm_shrink)

/* Streams, and communicators of threads. */
UNSUPPORTED(MPIX_Allreduce_enqueue)
UNSUPPORTED(MPIX_Allreduce_enqueue_c)
UNSUPPORTED(MPIX_Comm_get_stream)
UNSUPPORTED(MPIX_Comm_test_threadcomm)
UNSUPPORTED(MPIX_Irecv_enqueue)
UNSUPPORTED(MPIX_Irecv_enqueue_c)
UNSUPPORTED(MPIX_Isend_enqueue)
UNSUPPORTED(MPIX_Isend_enqueue_c)
UNSUPPORTED(MPIX_Recv_enqueue)
UNSUPPORTED(MPIX_Recv_enqueue_c)
UNSUPPORTED(MPIX_Send_enqueue)
UNSUPPORTED(MPIX_Send_enqueue_c)
UNSUPPORTED(MPIX_Stream_comm_create)
UNSUPPORTED(MPIX_Stream_comm_create_multiplex)
UNSUPPORTED(MPIX_Stream_create)
UNSUPPORTED(MPIX_Stream_free)
UNSUPPORTED(MPIX_Stream_irecv)
UNSUPPORTED(MPIX_Stream_irecv_c)
UNSUPPORTED(MPIX_Stream_isend)
UNSUPPORTED(MPIX_Stream_isend_c)
UNSUPPORTED(MPIX_Stream_progress)
UNSUPPORTED(MPIX_Stream_recv)
UNSUPPORTED(MPIX_Stream_recv_c)
UNSUPPORTED(MPIX_Stream_send)
UNSUPPORTED(MPIX_Stream_send_c)
UNSUPPORTED(MPIX_Threadcomm_finish)
UNSUPPORTED(MPIX_Threadcomm_free)
UNSUPPORTED(MPIX_Threadcomm_init)
UNSUPPORTED(MPIX_Threadcomm_start)
UNSUPPORTED(MPIX_Wait_enqueue)
UNSUPPORTED(MPIX_Waitall_enqueue)

/* Progress, and requests that poll. */
UNSUPPORTED(MPIX_Async_get_state)
UNSUPPORTED(MPIX_Async_spawn)
UNSUPPORTED(MPIX_Async_start)
UNSUPPORTED(MPIX_Grequest_class_allocate)
UNSUPPORTED(MPIX_Grequest_class_create)
UNSUPPORTED(MPIX_Grequest_start)
UNSUPPORTED(MPIX_Request_is_complete)
UNSUPPORTED(MPIX_Start_progress_thread)
UNSUPPORTED(MPIX_Stop_progress_thread)

/* Callbacks with a state, and the rest. */
UNSUPPORTED(MPIX_Comm_create_errhandler_x)
UNSUPPORTED(MPIX_File_create_errhandler_x)
UNSUPPORTED(MPIX_Info_set_hex)
UNSUPPORTED(MPIX_Op_create_x)
UNSUPPORTED(MPIX_Session_create_errhandler_x)
UNSUPPORTED(MPIX_Type_iov)
UNSUPPORTED(MPIX_Type_iov_len)
UNSUPPORTED(MPIX_Win_create_errhandler_x)

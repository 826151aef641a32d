/* What MPICH's header makes programs import, beyond the standard's functions. */
#include "abi/extensions.h"

COMMON_BLOCK int mpipriv1_[7], mpipriv2_[6], mpifcmb5_[1], mpifcmb9_[1], mpifcmba_[1];
COMMON_BLOCK char mpiprivc_[2];

/* These are variables there, so they may hold Keel's own values. */
EXPORTED void *const unweighted __asm__("MPI_UNWEIGHTED") = MPI_UNWEIGHTED;
EXPORTED void *const weights_empty __asm__("MPI_WEIGHTS_EMPTY") = MPI_WEIGHTS_EMPTY;
EXPORTED void *const all_handles __asm__("MPI_T_PVAR_ALL_HANDLES") = MPI_T_PVAR_ALL_HANDLES;

COPYING_CALLBACK(MPIR_Dup_fn)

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

/* Progress, and requests that poll. */

/* Callbacks with a state, and the rest. */

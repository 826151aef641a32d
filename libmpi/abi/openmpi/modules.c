/* What Open MPI's Fortran modules make programs and its own libmpi_usempif08 import. That library
 * calls mpif.h's procedures as ompi_NAME_f, and the generator gives them those names too. */
#include "abi/modules.h"

#define IN_RANK(type, rank)                                                                        \
    ALIAS(sizeof_##type, of_##type##_##rank, "mpi_sizeof_" #type "_" #rank "_");                   \
    ALIAS(sizeof_##type, profiled_##type##_##rank, "pmpi_sizeof_" #type "_" #rank "_")

#define IN_RANKS(type, a, b, c, d)                                                                 \
    IN_RANK(type, a);                                                                              \
    IN_RANK(type, b);                                                                              \
    IN_RANK(type, c);                                                                              \
    IN_RANK(type, d)

#define IN_ALL_RANKS(type, bytes)                                                                  \
    SIZEOF(type, bytes)                                                                            \
    IN_RANKS(type, scalar, r1, r2, r3);                                                            \
    IN_RANKS(type, r4, r5, r6, r7);                                                                \
    IN_RANKS(type, r8, r9, r10, r11);                                                              \
    IN_RANKS(type, r12, r13, r14, r15)

IN_ALL_RANKS(character, 1);
IN_ALL_RANKS(complex32, 8);
IN_ALL_RANKS(complex64, 16);
IN_ALL_RANKS(complex128, 32);
IN_ALL_RANKS(int8, 1);
IN_ALL_RANKS(int16, 2);
IN_ALL_RANKS(int32, 4);
IN_ALL_RANKS(int64, 8);
IN_ALL_RANKS(logical, 4);
IN_ALL_RANKS(real32, 4);
IN_ALL_RANKS(real64, 8);
IN_ALL_RANKS(real128, 16);

ALL_COMPARISONS("__mpi_types_MOD_ompi_", "_op_eq", "_op_ne");

EXPORTED void ompi_f_sync_reg_f(UNUSED void *buffer)
{
}

EXPORTED void mpi_status_f2f08_(const int *from, int *to, int *ierror);

static void copy_status(const int *from, int *to, int *ierror)
{
    mpi_status_f2f08_(from, to, ierror);
}

ALIAS(copy_status, status_to_f08, "ompi_status_f2f08_f");
ALIAS(copy_status, status_from_f08, "ompi_status_f082f_f");

/* Fault tolerance. The further parameters end with `int *ierror`. */
#define REFUSED(name, ...)                                                                         \
    EXPORTED int MPIX_Comm_##name(MPI_Comm comm);                                                  \
    EXPORTED void ompix_comm_##name##_f(const int *comm, __VA_ARGS__)                              \
    {                                                                                              \
        *ierror = MPIX_Comm_##name((MPI_Comm)handle_f2c(CLASS_COMM, *comm));                       \
    }

REFUSED(ack_failed, UNUSED void *wanted, UNUSED void *acknowledged, int *ierror)
REFUSED(agree, UNUSED void *flag, int *ierror)
REFUSED(failure_ack, int *ierror)
REFUSED(failure_get_acked, UNUSED void *group, int *ierror)
REFUSED(get_failed, UNUSED void *group, int *ierror)
REFUSED(iagree, UNUSED void *flag, UNUSED void *request, int *ierror)
REFUSED(revoke, int *ierror)
REFUSED(shrink, UNUSED void *newcomm, int *ierror)

EXPORTED void ompix_comm_is_revoked_f(UNUSED const int *comm, int *flag, int *ierror)
{
    *flag = false;
    *ierror = MPI_SUCCESS;
}

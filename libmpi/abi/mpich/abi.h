/* MPICH's binary interface, as binding/binding.h asks for it. */
#ifndef KEEL_MPICH_ABI_H
#define KEEL_MPICH_ABI_H

#include "abi/integers.h"

#include <mpi.h>

/* Each class's predefined handles, by their low byte and top two bits, which no two share. */
#define INTEGER_SLOTS 1024

extern __attribute__((visibility("hidden"))) const struct predefined {
    unsigned integer;
    unsigned native;
} by_integer[CLASS_COUNT][INTEGER_SLOTS];

/* The class's null handle with the top bit set. A file's handle is a pointer, and may be anything.
 */
static inline unsigned tag_of(enum handle_class of)
{
    static const unsigned nulls[CLASS_COUNT] = {
        [CLASS_COMM] = MPI_COMM_NULL,
        [CLASS_DATATYPE] = MPI_DATATYPE_NULL,
        [CLASS_ERRHANDLER] = MPI_ERRHANDLER_NULL,
        [CLASS_GROUP] = MPI_GROUP_NULL,
        [CLASS_INFO] = MPI_INFO_NULL,
        [CLASS_MESSAGE] = MPI_MESSAGE_NULL,
        [CLASS_OP] = MPI_OP_NULL,
        [CLASS_REQUEST] = MPI_REQUEST_NULL,
        [CLASS_SESSION] = MPI_SESSION_NULL,
        [CLASS_WIN] = MPI_WIN_NULL,
    };

    return of == CLASS_FILE ? 0 : nulls[of] | 1U << 31;
}

/* What is no handle becomes none in Keel either, and if possible keeps its value for the message.
 */
static inline native_handle import_handle(enum handle_class of, intptr_t handle)
{
    unsigned integer = (unsigned)handle;
    unsigned tag = tag_of(of);
    const struct predefined *table = by_integer[of];
    size_t slot = (integer << 2 | integer >> 30) % INTEGER_SLOTS;

    if (of == CLASS_REQUEST ? integer == MPI_REQUEST_NULL : likely(table[slot].integer == integer))
        return table[slot].native;
    if (likely(integer - (tag + FIRST_HANDLE) < HANDLE_LIMIT - FIRST_HANDLE))
        return integer - tag;
    return integer < HANDLE_LIMIT ? 0 : integer;
}

static inline intptr_t export_handle(enum handle_class of, native_handle native)
{
    return export_integer(tag_of(of), native);
}

static inline int handle_c2f(enum handle_class of, intptr_t handle)
{
    (void)of;
    return (int)handle;
}

#define handle_f2c (intptr_t) handle_c2f

static inline uint64_t import_hidden(const MPI_Status *status)
{
    uint64_t high = status->high_bytes_and_cancelled;

    return (high >> 1 << 32 | status->low_bytes) << 1 | (high & 1);
}

static inline void export_hidden(MPI_Status *status, uint64_t hidden)
{
    status->low_bytes = (unsigned)(hidden >> 1);
    status->high_bytes_and_cancelled = (unsigned)(hidden >> 33 << 1 | (hidden & 1));
}

/* The common blocks of its mpif.h. */
EXPORTED extern int mpipriv1_[7], mpipriv2_[6], mpifcmb5_[1], mpifcmb9_[1], mpifcmba_[1];
EXPORTED extern char mpiprivc_[2];

#define FORTRAN_BOTTOM (&mpipriv1_[0])
#define FORTRAN_IN_PLACE (&mpipriv1_[1])
#define FORTRAN_STATUS_IGNORE (&mpipriv1_[2])
#define FORTRAN_STATUSES_IGNORE (&mpipriv2_[0])
#define FORTRAN_ERRCODES_IGNORE (&mpipriv2_[5])
#define FORTRAN_UNWEIGHTED mpifcmb5_
#define FORTRAN_WEIGHTS_EMPTY mpifcmb9_
#define FORTRAN_BUFFER_AUTOMATIC mpifcmba_
#define FORTRAN_ARGVS_NULL (&mpiprivc_[0])
#define FORTRAN_ARGV_NULL (&mpiprivc_[1])

#endif

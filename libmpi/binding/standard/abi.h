/* The standard ABI, as binding/binding.h asks for it. It is the native one. */
#ifndef KEEL_STANDARD_ABI_H
#define KEEL_STANDARD_ABI_H

#include "binding/bridge.h"
#include "request/status.h"

static inline intptr_t same_handle(enum handle_class of, intptr_t handle)
{
    (void)of;
    return handle;
}

#define import_handle same_handle
#define export_handle same_handle
#define handle_f2c same_handle
#define handle_c2f (int)same_handle

#define import_hidden status_bits

static inline void export_hidden(MPI_Status *status, uint64_t hidden)
{
    status_set_hidden(status, (MPI_Count)(hidden >> 1), hidden & 1);
}

/* The common blocks of fortran/sentinels.h.in. */
EXPORTED extern char keel_no_arguments_[2];

#define FORTRAN_STATUS_IGNORE MPI_F_STATUS_IGNORE
#define FORTRAN_STATUSES_IGNORE MPI_F_STATUSES_IGNORE
#define FORTRAN_BOTTOM (&keel_sentinels_[16])
#define FORTRAN_IN_PLACE (&keel_sentinels_[17])
#define FORTRAN_BUFFER_AUTOMATIC (&keel_sentinels_[18])
#define FORTRAN_ERRCODES_IGNORE (&keel_sentinels_[19])
#define FORTRAN_UNWEIGHTED (&keel_sentinels_[20])
#define FORTRAN_WEIGHTS_EMPTY (&keel_sentinels_[21])
#define FORTRAN_ARGV_NULL (&keel_no_arguments_[0])
#define FORTRAN_ARGVS_NULL (&keel_no_arguments_[1])

#endif

/* What all bindings share. A file that includes this is compiled once for each binary interface,
 * whose folder gives mpi.h, translation.h and abi.h. To *import* is to make a value native, and to
 * *export* is the reverse. An abi.h defines:
 *
 *   import_handle, export_handle   between C's handles and native ones
 *   handle_f2c, handle_c2f         between Fortran's handles and C's
 *   import_hidden, export_hidden   between a status and the native word of its hidden part
 *   FORTRAN_BOTTOM and so on       the addresses of Fortran's sentinels */
#ifndef KEEL_BINDING_BINDING_H
#define KEEL_BINDING_BINDING_H

#include "abi.h"
#include "translation.h"

#include <string.h>

/* Exports a function under one more name. `identifier` only has to be unique. */
#define ALIAS(function, identifier, name)                                                          \
    EXPORTED extern __typeof__(function)(identifier) __asm__(name) __attribute__((alias(#function)))

/* The user's own codes follow MPI_ERR_LASTCODE in every interface. */
static inline int import_error(int code)
{
    if (code >= MPI_ERR_LASTCODE)
        return (int)((unsigned)code - MPI_ERR_LASTCODE + NATIVE_ERR_LASTCODE);
    return (int)import_error_class(code);
}

COLD static UNUSED int export_failure(int code)
{
    if (code >= NATIVE_ERR_LASTCODE)
        return (int)((unsigned)code - NATIVE_ERR_LASTCODE + MPI_ERR_LASTCODE);
    return (int)export_error_class(code);
}

static inline int export_error(int code)
{
    return likely(code == MPI_SUCCESS) ? code : export_failure(code);
}

/* These two leave MPI_ERROR alone. */
static inline void import_status(struct native_status *native, const MPI_Status *status)
{
    uint64_t hidden = import_hidden(status);

    native->source = (int)import_rank(status->MPI_SOURCE);
    native->tag = (int)import_tag(status->MPI_TAG);
    memcpy(native->hidden, &hidden, sizeof hidden);
}

static inline void export_status(MPI_Status *status, const struct native_status *native)
{
    uint64_t hidden;

    memcpy(&hidden, native->hidden, sizeof hidden);
    status->MPI_SOURCE = (int)export_rank(native->source);
    status->MPI_TAG = (int)export_tag(native->tag);
    export_hidden(status, hidden);
}

/* Raises a failure of the binding's own, of a native class, and gives that. */
static inline int raise_no_memory(const char *function)
{
    return keel_bridge()->raise(0, function, NATIVE_ERR_NO_MEM, "out of memory");
}

/* For the table's extents of arrays. */

#define UNTIL_BLANK (-1)

static inline int population_of(MPI_Comm comm, enum population whom)
{
    return keel_bridge()->count(import_handle(CLASS_COMM, (intptr_t)comm), whom);
}

static inline int at_root(int root, MPI_Comm comm, int extent)
{
    return keel_bridge()->rank(import_handle(CLASS_COMM, (intptr_t)comm)) == root ? extent : 0;
}

#endif

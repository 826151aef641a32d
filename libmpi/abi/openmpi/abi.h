/* Open MPI's binary interface, as binding/binding.h asks for it.
 *
 * In C a predefined handle is the address of an exported object, which an executable may have
 * moved into itself. A user's is an odd number that holds the native handle. */
#ifndef KEEL_OPENMPI_ABI_H
#define KEEL_OPENMPI_ABI_H

#include "abi/integers.h"

#include <mpi.h>

#include <string.h>

/* No object is smaller than 256 bytes, so neighbours have slots of their own. */
#define ADDRESS_SLOTS 1024
#define ADDRESS_SLOT(address) ((uintptr_t)(address) / 256 % ADDRESS_SLOTS)

/* An open hash table. Looking into the object would be simpler, but an argument that a call ignores
 * may be any garbage. The C library exports it to the Fortran one. */
EXPORTED extern struct object_slot {
    intptr_t address;
    native_handle native;
} keel_by_address[ADDRESS_SLOTS];

/* No predefined handle is as large in Fortran. */
#define FORTRAN_LIMIT 128

#pragma GCC visibility push(hidden)
extern void *const address_of_native[PREDEFINED_LIMIT];
extern void *const address_of_integer[CLASS_COUNT][FORTRAN_LIMIT];
#pragma GCC visibility pop

/* Inlined, this would cost every call its registers. */
COLD static UNUSED native_handle import_rare_handle(intptr_t handle)
{
    size_t slot = ADDRESS_SLOT(handle);

    while (keel_by_address[slot].address != handle && keel_by_address[slot].address)
        slot = (slot + 1) % ADDRESS_SLOTS;
    return keel_by_address[slot].native;
}

static inline native_handle import_handle(enum handle_class of, intptr_t handle)
{
    size_t slot = ADDRESS_SLOT(handle);

    (void)of;
    if (handle & 1)
        return handle >> 1;
    if (likely(keel_by_address[slot].address == handle))
        return keel_by_address[slot].native;
    return import_rare_handle(handle);
}

static inline intptr_t export_handle(enum handle_class of, native_handle native)
{
    (void)of;
    if ((uintptr_t)native < PREDEFINED_LIMIT && likely(address_of_native[native]))
        return (intptr_t)address_of_native[native];
    return native * 2 + 1;
}

static inline intptr_t handle_f2c(enum handle_class of, int handle)
{
    if (likely((unsigned)handle < FORTRAN_LIMIT))
        return (intptr_t)address_of_integer[of][handle];
    return likely(handle >= FIRST_HANDLE) ? export_handle(of, handle) : 0;
}

/* Its own answer for what is no handle is -1. */
static inline int handle_c2f(enum handle_class of, intptr_t handle)
{
    native_handle native = import_handle(of, handle);

    return likely(native) ? export_integer(0, native) : -1;
}

static inline uint64_t import_hidden(const MPI_Status *status)
{
    uint64_t bytes;

    memcpy(&bytes, status->bytes, sizeof bytes);
    return bytes << 1 | (status->cancelled != 0);
}

static inline void export_hidden(MPI_Status *status, uint64_t hidden)
{
    memcpy(status->bytes, &(uint64_t){hidden >> 1}, sizeof hidden);
    status->cancelled = (int)(hidden & 1);
}

/* The common blocks of its mpif.h. */
EXPORTED extern int mpi_fortran_bottom_, mpi_fortran_in_place_, mpi_fortran_errcodes_ignore_,
    mpi_fortran_unweighted_, mpi_fortran_weights_empty_, mpi_fortran_buffer_automatic_,
    mpi_fortran_status_ignore_[6], mpi_fortran_statuses_ignore_[6];
EXPORTED extern char mpi_fortran_argv_null_, mpi_fortran_argvs_null_;

#define FORTRAN_BOTTOM (&mpi_fortran_bottom_)
#define FORTRAN_IN_PLACE (&mpi_fortran_in_place_)
#define FORTRAN_STATUS_IGNORE mpi_fortran_status_ignore_
#define FORTRAN_STATUSES_IGNORE mpi_fortran_statuses_ignore_
#define FORTRAN_ERRCODES_IGNORE (&mpi_fortran_errcodes_ignore_)
#define FORTRAN_UNWEIGHTED (&mpi_fortran_unweighted_)
#define FORTRAN_WEIGHTS_EMPTY (&mpi_fortran_weights_empty_)
#define FORTRAN_BUFFER_AUTOMATIC (&mpi_fortran_buffer_automatic_)
#define FORTRAN_ARGV_NULL (&mpi_fortran_argv_null_)
#define FORTRAN_ARGVS_NULL (&mpi_fortran_argvs_null_)

#endif

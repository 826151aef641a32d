/* What both interfaces have beyond the standard ABI: statuses for Fortran, and the functions that
 * MPI-3 removed. */
#include "abi/extensions.h"

#include <stdio.h>
#include <stdlib.h>

#define BOTH_NAMES(function, name)                                                                 \
    ALIAS(function, plain_##name, "MPI_" #name);                                                   \
    ALIAS(function, profiled_##name, "PMPI_" #name)

EXPORTED int *MPI_F_STATUS_IGNORE = FORTRAN_STATUS_IGNORE;
EXPORTED int *MPI_F_STATUSES_IGNORE = FORTRAN_STATUSES_IGNORE;
EXPORTED int *MPI_F08_STATUS_IGNORE = FORTRAN_STATUS_IGNORE;
EXPORTED int *MPI_F08_STATUSES_IGNORE = FORTRAN_STATUSES_IGNORE;

int refuse_extension(const char *function, MPI_Comm comm)
{
    return export_error(keel_bridge()->raise(import_handle(CLASS_COMM, (intptr_t)comm), function,
                                             NATIVE_ERR_UNSUPPORTED_OPERATION,
                                             "Keel does not have this extension"));
}

void refuse_cxx_callback(void)
{
    fputs("keel: this program gives a callback to the C++ bindings of MPI-2, which Keel cannot "
          "call; use the C function for that\n",
          stderr);
    PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static bool is_status(const void *status)
{
    return status && status != MPI_STATUS_IGNORE && status != FORTRAN_STATUS_IGNORE &&
           status != FORTRAN_STATUSES_IGNORE;
}

static int convert_status(const void *from, void *to)
{
    if (!is_status(from) || !is_status(to))
        return export_error(keel_bridge()->raise(0, "MPI_Status_c2f or its kin", NATIVE_ERR_ARG,
                                                 "a status is NULL or MPI_STATUS_IGNORE"));
    memmove(to, from, sizeof(MPI_Status));
    return MPI_SUCCESS;
}

BOTH_NAMES(convert_status, Status_c2f);
BOTH_NAMES(convert_status, Status_f2c);
BOTH_NAMES(convert_status, Status_c2f08);
BOTH_NAMES(convert_status, Status_f082c);
BOTH_NAMES(convert_status, Status_f2f08);
BOTH_NAMES(convert_status, Status_f082f);

static int type_extent(MPI_Datatype type, MPI_Aint *extent)
{
    return PMPI_Type_get_extent(type, &(MPI_Aint){0}, extent);
}

static int type_lower_bound(MPI_Datatype type, MPI_Aint *bound)
{
    return PMPI_Type_get_extent(type, bound, &(MPI_Aint){0});
}

static int type_upper_bound(MPI_Datatype type, MPI_Aint *bound)
{
    MPI_Aint extent;
    int code = PMPI_Type_get_extent(type, bound, &extent);

    if (!code)
        *bound += extent;
    return code;
}

BOTH_NAMES(type_extent, Type_extent);
BOTH_NAMES(type_lower_bound, Type_lb);
BOTH_NAMES(type_upper_bound, Type_ub);

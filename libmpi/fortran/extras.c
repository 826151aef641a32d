/* The procedures that C lacks: those for Fortran alone, and those that MPI-3 removed but old
 * programs call. The latter's addresses and sizes are default integers. */
#include "fortran/arguments.h"

/* Exports `mpi_`lower`_` in every spelling, and as its profiling name. */
#define ALL_NAMES(lower, upper)                                                                    \
    SPELLINGS(mpi_##lower, MPI_##upper);                                                           \
    ALIAS(mpi_##lower##_, lower##_profiled, "pmpi_" #lower "_")

EXPORTED void mpi_f_sync_reg_(void *buffer)
{
    (void)buffer;
}

EXPORTED void mpi_status_f2f08_(const int *from, int *to, int *ierror)
{
    memmove(to, from, sizeof(MPI_Status));
    give_code(ierror, MPI_SUCCESS);
}

EXPORTED void mpi_status_f082f_(const int *from, int *to, int *ierror)
{
    mpi_status_f2f08_(from, to, ierror);
}

/* The low bits suffice for differences within an object. */
EXPORTED void mpi_address_(void *location, int *address, int *ierror)
{
    *address = (int)(intptr_t)buffer_f2c(location);
    *ierror = MPI_SUCCESS;
}

static MPI_Datatype datatype_f2c(const int *type)
{
    return (MPI_Datatype)handle_f2c(CLASS_DATATYPE, *type);
}

static void give_datatype(int code, MPI_Datatype type, int *newtype, int *ierror)
{
    *newtype = handle_c2f(CLASS_DATATYPE, (intptr_t)(code ? MPI_DATATYPE_NULL : type));
    *ierror = code;
}

EXPORTED void mpi_type_hvector_(const int *count, const int *length, const int *stride,
                                const int *oldtype, int *newtype, int *ierror)
{
    MPI_Datatype type;
    int code = PMPI_Type_create_hvector(*count, *length, *stride, datatype_f2c(oldtype), &type);

    give_datatype(code, type, newtype, ierror);
}

/* With a type for each block it makes a struct. */
static void create_listed(int count, const int *lengths, const int *displacements, const int *types,
                          bool is_struct, int *newtype, int *ierror)
{
    struct scratch scratch;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int code;

    scratch_open(&scratch);
    MPI_Datatype *members = handles_f2c(&scratch, CLASS_DATATYPE, types, is_struct ? count : 1);
    MPI_Aint *wide = scratch_take(&scratch, count, sizeof *wide);

    for (int i = 0; wide && i < count; i++)
        wide[i] = displacements[i];

    if (!members || !wide)
        code = export_error(raise_no_memory(is_struct ? "MPI_Type_struct" : "MPI_Type_hindexed"));
    else if (is_struct)
        code = PMPI_Type_create_struct(count, lengths, wide, members, &type);
    else
        code = PMPI_Type_create_hindexed(count, lengths, wide, *members, &type);

    scratch_close(&scratch);
    give_datatype(code, type, newtype, ierror);
}

EXPORTED void mpi_type_hindexed_(const int *count, const int *lengths, const int *displacements,
                                 const int *oldtype, int *newtype, int *ierror)
{
    create_listed(*count, lengths, displacements, oldtype, false, newtype, ierror);
}

EXPORTED void mpi_type_struct_(const int *count, const int *lengths, const int *displacements,
                               const int *types, int *newtype, int *ierror)
{
    create_listed(*count, lengths, displacements, types, true, newtype, ierror);
}

/* The sum of the lower bound and the extent, each taken once or not at all. */
static int measure(const int *type, int lower_bounds, int extents, int *ierror)
{
    MPI_Aint lower_bound = 0;
    MPI_Aint extent = 0;

    *ierror = PMPI_Type_get_extent(datatype_f2c(type), &lower_bound, &extent);
    return (int)(lower_bounds * lower_bound + extents * extent);
}

EXPORTED void mpi_type_extent_(const int *type, int *extent, int *ierror)
{
    *extent = measure(type, 0, 1, ierror);
}

EXPORTED void mpi_type_lb_(const int *type, int *bound, int *ierror)
{
    *bound = measure(type, 1, 0, ierror);
}

EXPORTED void mpi_type_ub_(const int *type, int *bound, int *ierror)
{
    *bound = measure(type, 1, 1, ierror);
}

EXPORTED void pmpi_comm_create_errhandler_(any_function *function, int *errhandler, int *ierror);
EXPORTED void pmpi_comm_set_errhandler_(int *comm, int *errhandler, int *ierror);
EXPORTED void pmpi_comm_get_errhandler_(int *comm, int *errhandler, int *ierror);

EXPORTED void mpi_errhandler_create_(any_function *function, int *errhandler, int *ierror)
{
    pmpi_comm_create_errhandler_(function, errhandler, ierror);
}

EXPORTED void mpi_errhandler_set_(int *comm, int *errhandler, int *ierror)
{
    pmpi_comm_set_errhandler_(comm, errhandler, ierror);
}

EXPORTED void mpi_errhandler_get_(int *comm, int *errhandler, int *ierror)
{
    pmpi_comm_get_errhandler_(comm, errhandler, ierror);
}

ALL_NAMES(f_sync_reg, F_SYNC_REG);
ALL_NAMES(status_f2f08, STATUS_F2F08);
ALL_NAMES(status_f082f, STATUS_F082F);
ALL_NAMES(address, ADDRESS);
ALL_NAMES(type_hvector, TYPE_HVECTOR);
ALL_NAMES(type_hindexed, TYPE_HINDEXED);
ALL_NAMES(type_struct, TYPE_STRUCT);
ALL_NAMES(type_extent, TYPE_EXTENT);
ALL_NAMES(type_lb, TYPE_LB);
ALL_NAMES(type_ub, TYPE_UB);
ALL_NAMES(errhandler_create, ERRHANDLER_CREATE);
ALL_NAMES(errhandler_set, ERRHANDLER_SET);
ALL_NAMES(errhandler_get, ERRHANDLER_GET);

/* The MPI_Abi_ functions. Fortran's default kinds are fixed, as the common compilers have them. */
#include "api/checks.h"
#include "info/info.h"
#include "procedures.h"

int mpi_abi_get_version(int *abi_major, int *abi_minor)
{
    *abi_major = MPI_ABI_VERSION;
    *abi_minor = MPI_ABI_SUBVERSION;
    return MPI_SUCCESS;
}

int mpi_abi_get_info(struct info **info)
{
    const struct info_pair pairs[] = {
        {"mpi_aint_size", sizeof(MPI_Aint) == 8 ? "8" : "4"},
        {"mpi_count_size", "8"},
        {"mpi_offset_size", "8"},
    };

    return info_new(pairs, LENGTH_OF(pairs), info);
}

int mpi_abi_get_fortran_info(struct info **info)
{
    static const char *const optional_types[] = {
        "logical1", "logical2", "logical4",  "logical8",  "logical16",      "integer1", "integer2",
        "integer4", "integer8", "integer16", "real2",     "real4",          "real8",    "real16",
        "complex4", "complex8", "complex16", "complex32", "double_complex",
    };
    const struct info_pair sizes[] = {
        {"mpi_logical_size", "4"},
        {"mpi_integer_size", "4"},
        {"mpi_real_size", "4"},
        {"mpi_double_precision_size", "8"},
    };
    int code = info_new(sizes, LENGTH_OF(sizes), info);

    for (size_t i = 0; i < LENGTH_OF(optional_types) && !code; i++) {
        char key[MPI_MAX_INFO_KEY];

        snprintf(key, sizeof key, "mpi_%s_supported", optional_types[i]);
        code = mpi_info_set(*info, key, "true");
        if (code)
            object_release(*info);
    }
    return code;
}

static int refuse_setting(void)
{
    return fail(MPI_ERR_ABI, "the Fortran types are set already; ask for them instead");
}

int mpi_abi_set_fortran_info(struct info *info)
{
    (void)info;
    return refuse_setting();
}

static int check_booleans(int size, const void *logical_true, const void *logical_false)
{
    if (size < 1 || size > 16 || (size & (size - 1)))
        return fail(MPI_ERR_ARG, "logical_size is %d, but must be 1, 2, 4, 8 or 16", size);
    if (!logical_true)
        return check_pointer("logical_true", NULL);
    return check_pointer("logical_false", logical_false);
}

int mpi_abi_get_fortran_booleans(int logical_size, void *logical_true, void *logical_false,
                                 int *is_set)
{
    int code = check_booleans(logical_size, logical_true, logical_false);

    if (code)
        return code;

    memset(logical_false, 0, (size_t)logical_size);
    memset(logical_true, 0, (size_t)logical_size);
    ((char *)logical_true)[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? logical_size - 1 : 0] = 1;
    *is_set = true;
    return MPI_SUCCESS;
}

int mpi_abi_set_fortran_booleans(int logical_size, void *logical_true, void *logical_false)
{
    int code = check_booleans(logical_size, logical_true, logical_false);

    return code ? code : refuse_setting();
}

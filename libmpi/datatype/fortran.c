/* Datatypes that are chosen by precision, range or size. Kinds are chosen as gfortran does. */
#include "datatype/derived.h"
#include "error/error.h"
#include "procedures.h"

#include <float.h>
#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

struct kind {
    int typeclass;
    int precision;
    int range;
    MPI_Datatype type;
    bool is_sized; /* MPI_Type_match_size may give it */
};

#define LONG_DOUBLE_RANGE (-LDBL_MIN_10_EXP)

static const struct kind kinds[] = {
    {MPI_TYPECLASS_INTEGER, 0, 2, MPI_INTEGER1, true},
    {MPI_TYPECLASS_INTEGER, 0, 4, MPI_INTEGER2, true},
    {MPI_TYPECLASS_INTEGER, 0, 9, MPI_INTEGER4, true},
    {MPI_TYPECLASS_INTEGER, 0, 18, MPI_INTEGER8, true},
    {MPI_TYPECLASS_INTEGER, 0, 38, MPI_INTEGER16, true},
    {MPI_TYPECLASS_REAL, 6, 37, MPI_REAL4, true},
    {MPI_TYPECLASS_REAL, 15, 307, MPI_REAL8, true},
    {MPI_TYPECLASS_REAL, LDBL_DIG, LONG_DOUBLE_RANGE, MPI_LONG_DOUBLE, false},
    {MPI_TYPECLASS_REAL, 33, 4931, MPI_REAL16, true},
    {MPI_TYPECLASS_COMPLEX, 6, 37, MPI_COMPLEX8, true},
    {MPI_TYPECLASS_COMPLEX, 15, 307, MPI_COMPLEX16, true},
    {MPI_TYPECLASS_COMPLEX, LDBL_DIG, LONG_DOUBLE_RANGE, MPI_C_LONG_DOUBLE_COMPLEX, false},
    {MPI_TYPECLASS_COMPLEX, 33, 4931, MPI_COMPLEX32, true},

    /* Half precision comes last, so that only its size selects it. */
    {MPI_TYPECLASS_REAL, 3, 4, MPI_REAL2, true},
    {MPI_TYPECLASS_COMPLEX, 3, 4, MPI_COMPLEX4, true},
};

struct wish {
    int combiner;
    int precision;
    int range;
};

/* The same wish must give the same handle, for as long as the process lives. */
struct granted {
    struct wish wish;
    struct datatype *type;
    UT_hash_handle hh;
};

static struct granted *granted;

static int derive_kind(struct wish wish, struct datatype *named, struct datatype **newtype)
{
    struct construction call = {
        wish.combiner,
        .arguments = {integer_array(&wish.precision, wish.combiner != MPI_COMBINER_F90_INTEGER),
                      integer_array(&wish.range, 1)},
    };
    int code = datatype_derive(&(struct maker){0}, shape_of(named), &call, newtype);

    if (code)
        return code;

    (*newtype)->basic = named;
    (*newtype)->signature = named->signature;
    (*newtype)->committed = true;
    return MPI_SUCCESS;
}

static int grant(struct wish wish, struct datatype *named, struct datatype **newtype)
{
    struct granted *entry;

    HASH_FIND(hh, granted, &wish, sizeof wish, entry);
    if (entry) {
        *newtype = object_retain(entry->type);
        return MPI_SUCCESS;
    }

    entry = calloc(1, sizeof *entry);
    int code = entry ? derive_kind(wish, named, &entry->type) : fail_no_memory();
    if (code) {
        free(entry);
        return code;
    }

    entry->wish = wish;
    HASH_ADD(hh, granted, wish, sizeof wish, entry);
    if (!entry->hh.tbl) {
        object_release(entry->type);
        free(entry);
        return fail_no_memory();
    }

    *newtype = object_retain(entry->type);
    return MPI_SUCCESS;
}

static int select_kind(int typeclass, struct wish wish, struct datatype **newtype)
{
    if (wish.precision == MPI_UNDEFINED && wish.range == MPI_UNDEFINED)
        return fail(MPI_ERR_ARG, "%s MPI_UNDEFINED",
                    typeclass == MPI_TYPECLASS_INTEGER ? "r is" : "p and r are both");

    for (const struct kind *kind = kinds; kind < kinds + LENGTH_OF(kinds); kind++)
        if (kind->typeclass == typeclass && wish.precision <= kind->precision &&
            wish.range <= kind->range)
            return grant(wish, datatype_of(kind->type), newtype);

    if (typeclass == MPI_TYPECLASS_INTEGER)
        return fail(MPI_ERR_ARG, "r is %d, but no integer has such a range", wish.range);
    return fail(MPI_ERR_ARG, "p is %d and r is %d, but no number has such a precision and range",
                wish.precision, wish.range);
}

int mpi_type_create_f90_integer(int r, struct datatype **newtype)
{
    return select_kind(MPI_TYPECLASS_INTEGER,
                       (struct wish){MPI_COMBINER_F90_INTEGER, MPI_UNDEFINED, r}, newtype);
}

int mpi_type_create_f90_real(int p, int r, struct datatype **newtype)
{
    return select_kind(MPI_TYPECLASS_REAL, (struct wish){MPI_COMBINER_F90_REAL, p, r}, newtype);
}

int mpi_type_create_f90_complex(int p, int r, struct datatype **newtype)
{
    return select_kind(MPI_TYPECLASS_COMPLEX, (struct wish){MPI_COMBINER_F90_COMPLEX, p, r},
                       newtype);
}

int mpi_type_match_size(int typeclass, int size, struct datatype **datatype)
{
    if (typeclass < MPI_TYPECLASS_INTEGER || typeclass > MPI_TYPECLASS_COMPLEX)
        return fail(MPI_ERR_ARG, "typeclass is %d, which is not a class of types", typeclass);

    for (const struct kind *kind = kinds; kind < kinds + LENGTH_OF(kinds); kind++)
        if (kind->typeclass == typeclass && kind->is_sized &&
            datatype_of(kind->type)->size == size) {
            *datatype = object_retain(datatype_of(kind->type));
            return MPI_SUCCESS;
        }
    return fail(MPI_ERR_ARG, "size is %d, but no type of that class has so many bytes", size);
}

/* The named datatypes. Their tables hold no addresses, so they need no relocation and stay shared
 * between processes; the objects are filled in when the library is loaded. */
#include "datatype/derived.h"
#include "datatype/signature.h"
#include "procedures.h"

#include <stdalign.h>
#include <sys/param.h>

#define HANDLE_COUNT 256
#define NAME_SIZE 28

struct basic {
    MPI_Datatype handle;
    char name[NAME_SIZE];
    int alignment;
    struct signature signature;
};

struct pair {
    MPI_Datatype handle;
    char name[NAME_SIZE];
    MPI_Datatype value;
    MPI_Datatype index;
};

/* `count` numbers, of `size` bytes each here and of `external` bytes in external32. */
#define BASIC(handle, name, size, alignment, count, external, how)                                 \
    {                                                                                              \
        handle, name, alignment,                                                                   \
        {                                                                                          \
            {(count) * (size), 1, (count) * (external)}, .encoding = (how), .numbers = (count)     \
        }                                                                                          \
    }

#define OF_TYPE(handle, type, count, external, how)                                                \
    BASIC(handle, #handle, sizeof(type), alignof(type), count, external, ENCODING_##how)
#define OF_SIZE(handle, size, count) BASIC(handle, #handle, size, size, count, size, ENCODING_BITS)
#define PAIR(handle, value, index)                                                                 \
    {                                                                                              \
        handle, #handle, value, index                                                              \
    }

static const struct basic basics[] = {
    OF_SIZE(MPI_BYTE, 1, 1),
    OF_SIZE(MPI_PACKED, 1, 1),
    OF_SIZE(MPI_CHAR, 1, 1),
    OF_SIZE(MPI_SIGNED_CHAR, 1, 1),
    OF_SIZE(MPI_UNSIGNED_CHAR, 1, 1),
    OF_TYPE(MPI_WCHAR, wchar_t, 1, 2, BITS),
    OF_TYPE(MPI_C_BOOL, bool, 1, 1, BITS),
    OF_TYPE(MPI_CXX_BOOL, bool, 1, 1, BITS),

    OF_TYPE(MPI_SHORT, short, 1, 2, SIGNED),
    OF_TYPE(MPI_INT, int, 1, 4, SIGNED),
    OF_TYPE(MPI_LONG, long, 1, 4, SIGNED),
    OF_TYPE(MPI_LONG_LONG_INT, long long, 1, 8, SIGNED),
    OF_TYPE(MPI_UNSIGNED_SHORT, short, 1, 2, BITS),
    OF_TYPE(MPI_UNSIGNED, int, 1, 4, BITS),
    OF_TYPE(MPI_UNSIGNED_LONG, long, 1, 4, BITS),
    OF_TYPE(MPI_UNSIGNED_LONG_LONG, long long, 1, 8, BITS),
    OF_TYPE(MPI_INT8_T, int8_t, 1, 1, SIGNED),
    OF_TYPE(MPI_INT16_T, int16_t, 1, 2, SIGNED),
    OF_TYPE(MPI_INT32_T, int32_t, 1, 4, SIGNED),
    OF_TYPE(MPI_INT64_T, int64_t, 1, 8, SIGNED),
    OF_TYPE(MPI_UINT8_T, uint8_t, 1, 1, BITS),
    OF_TYPE(MPI_UINT16_T, uint16_t, 1, 2, BITS),
    OF_TYPE(MPI_UINT32_T, uint32_t, 1, 4, BITS),
    OF_TYPE(MPI_UINT64_T, uint64_t, 1, 8, BITS),
    OF_TYPE(MPI_AINT, MPI_Aint, 1, 8, SIGNED),
    OF_TYPE(MPI_COUNT, MPI_Count, 1, 8, SIGNED),
    OF_TYPE(MPI_OFFSET, MPI_Offset, 1, 8, SIGNED),

    OF_TYPE(MPI_FLOAT, float, 1, 4, BITS),
    OF_TYPE(MPI_DOUBLE, double, 1, 8, BITS),
    OF_TYPE(MPI_LONG_DOUBLE, long double, 1, 16, LONG_DOUBLE),
    OF_TYPE(MPI_C_COMPLEX, float, 2, 4, BITS),
    OF_TYPE(MPI_C_DOUBLE_COMPLEX, double, 2, 8, BITS),
    OF_TYPE(MPI_C_LONG_DOUBLE_COMPLEX, long double, 2, 16, LONG_DOUBLE),
    OF_TYPE(MPI_CXX_FLOAT_COMPLEX, float, 2, 4, BITS),
    OF_TYPE(MPI_CXX_DOUBLE_COMPLEX, double, 2, 8, BITS),
    OF_TYPE(MPI_CXX_LONG_DOUBLE_COMPLEX, long double, 2, 16, LONG_DOUBLE),

    OF_SIZE(MPI_CHARACTER, 1, 1),
    OF_TYPE(MPI_LOGICAL, int, 1, 4, BITS),
    OF_TYPE(MPI_INTEGER, int, 1, 4, SIGNED),
    OF_TYPE(MPI_REAL, float, 1, 4, BITS),
    OF_TYPE(MPI_DOUBLE_PRECISION, double, 1, 8, BITS),
    OF_TYPE(MPI_COMPLEX, float, 2, 4, BITS),
    OF_TYPE(MPI_DOUBLE_COMPLEX, double, 2, 8, BITS),

    OF_SIZE(MPI_LOGICAL1, 1, 1),
    OF_SIZE(MPI_LOGICAL2, 2, 1),
    OF_SIZE(MPI_LOGICAL4, 4, 1),
    OF_SIZE(MPI_LOGICAL8, 8, 1),
    OF_SIZE(MPI_LOGICAL16, 16, 1),
    OF_SIZE(MPI_INTEGER1, 1, 1),
    OF_SIZE(MPI_INTEGER2, 2, 1),
    OF_SIZE(MPI_INTEGER4, 4, 1),
    OF_SIZE(MPI_INTEGER8, 8, 1),
    OF_SIZE(MPI_INTEGER16, 16, 1),
    OF_SIZE(MPI_REAL2, 2, 1),
    OF_SIZE(MPI_REAL4, 4, 1),
    OF_SIZE(MPI_REAL8, 8, 1),
    OF_SIZE(MPI_REAL16, 16, 1),
    OF_SIZE(MPI_COMPLEX4, 2, 2),
    OF_SIZE(MPI_COMPLEX8, 4, 2),
    OF_SIZE(MPI_COMPLEX16, 8, 2),
    OF_SIZE(MPI_COMPLEX32, 16, 2),
};

static const struct pair pairs[] = {
    PAIR(MPI_FLOAT_INT, MPI_FLOAT, MPI_INT),
    PAIR(MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT),
    PAIR(MPI_LONG_INT, MPI_LONG, MPI_INT),
    PAIR(MPI_2INT, MPI_INT, MPI_INT),
    PAIR(MPI_SHORT_INT, MPI_SHORT, MPI_INT),
    PAIR(MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT),
    PAIR(MPI_2REAL, MPI_REAL, MPI_REAL),
    PAIR(MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION),
    PAIR(MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER),
};

struct pair_type {
    struct datatype type;
    struct signature signature;
    struct signature_part parts[2];
    struct program program;
    struct body body;
    struct loop members[2];
};

static struct object *by_handle[HANDLE_COUNT];
static struct datatype basic_types[LENGTH_OF(basics)];
static struct pair_type pair_types[LENGTH_OF(pairs)];

struct object_class datatype_class = {
    .predefined = by_handle,
    .predefined_count = HANDLE_COUNT,
    .null_handle = MPI_DATATYPE_NULL,
    .noun = "datatype",
    .null_name = "MPI_DATATYPE_NULL",
    .error = MPI_ERR_TYPE,
    .destroy = datatype_destroy,
};

/* A named type's data begin at 0 and end at `end`. */
static void define(struct datatype *type, MPI_Datatype handle, const char *name,
                   const struct signature *signature, MPI_Aint end, int alignment)
{
    *type = (struct datatype){
        PREDEFINED_OBJECT(&datatype_class, (int)(intptr_t)handle),
        .size = signature->total[IN_BYTES],
        .extent = roundup(end, alignment),
        .true_extent = end,
        .committed = true,
        .alignment = alignment,
        .basic = type,
        .name = name,
        .signature = signature,
    };
    type->contiguous = type->size == type->extent;
    by_handle[(uintptr_t)handle - (uintptr_t)MPI_DATATYPE_NULL] = &type->object;
}

static void define_pair(struct pair_type *made, const struct pair *pair)
{
    const struct datatype *value = datatype_of(pair->value);
    const struct datatype *index = datatype_of(pair->index);
    MPI_Aint place = roundup(value->size, index->alignment);

    signature_append(&made->signature, made->parts, value->signature, value->size);
    signature_append(&made->signature, made->parts, index->signature, index->size);
    define(&made->type, pair->handle, pair->name, &made->signature, place + index->size,
           MAX(value->alignment, index->alignment));

    struct loop both = loop_of_run(0, (size_t)made->type.size);
    if (place > value->size) {
        made->members[0] = loop_of_run(0, (size_t)value->size);
        made->members[1] = loop_of_run(place, (size_t)index->size);
        made->members[1].offset = (size_t)value->size;
        made->body = (struct body){made->members, .length = 2, .runs = 2};
        both.body = &made->body;
    }

    program_init(&made->program, both, made->type.extent);
    made->type.program = &made->program;
}

static void define_marker(struct datatype *type, MPI_Datatype handle, const char *name)
{
    define(type, handle, name, &(struct signature){0}, 0, 1);
    type->basic = NULL;
    type->signature = NULL;
}

__attribute__((constructor)) static void define_all(void)
{
    static struct datatype markers[2];

    define_marker(&markers[0], LOWER_MARKER, "MPI_LB");
    define_marker(&markers[1], UPPER_MARKER, "MPI_UB");
    for (size_t i = 0; i < LENGTH_OF(basics); i++)
        define(&basic_types[i], basics[i].handle, basics[i].name, &basics[i].signature,
               basics[i].signature.total[IN_BYTES], basics[i].alignment);
    for (size_t i = 0; i < LENGTH_OF(pairs); i++)
        define_pair(&pair_types[i], &pairs[i]);
}

/* The standard allows MPI_DATATYPE_NULL for any pair that has no name. */
int mpi_type_get_value_index(struct datatype *value_type, struct datatype *index_type,
                             struct datatype **pair_type)
{
    for (size_t i = 0; i < LENGTH_OF(pairs); i++)
        if (pairs[i].value == object_handle(value_type) &&
            pairs[i].index == object_handle(index_type))
            *pair_type = object_retain(&pair_types[i].type);
    return MPI_SUCCESS;
}

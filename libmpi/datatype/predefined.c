/* The predefined datatypes. */
#include "datatype/datatype.h"
#include "procedures.h"

#include <sys/param.h>

#define NULL_HANDLE 512

#define TYPE(text, number, bytes, span, true_span)                                                 \
    {                                                                                              \
        PREDEFINED_OBJECT(&datatype_class, number), .size = (bytes), .extent = (span),             \
                                                    .true_extent = (true_span), .committed = true, \
                                                    .contiguous = (bytes) == (span), .name = text  \
    }
#define PLAIN(handle, number, type) TYPE(#handle, number, sizeof(type), sizeof(type), sizeof(type))
#define PAIR(handle, number, type)                                                                 \
    TYPE(#handle, number, sizeof(type) + sizeof(int), 2 * MAX(sizeof(type), sizeof(int)),          \
         MAX(sizeof(type), sizeof(int)) + sizeof(int))

static struct datatype types[] = {
    PLAIN(MPI_AINT, 513, MPI_Aint),
    PLAIN(MPI_COUNT, 514, MPI_Count),
    PLAIN(MPI_OFFSET, 515, MPI_Offset),
    PLAIN(MPI_PACKED, 519, char),
    PLAIN(MPI_SHORT, 520, short),
    PLAIN(MPI_INT, 521, int),
    PLAIN(MPI_LONG, 522, long),
    PLAIN(MPI_LONG_LONG_INT, 523, long long),
    PLAIN(MPI_UNSIGNED_SHORT, 524, short),
    PLAIN(MPI_UNSIGNED, 525, int),
    PLAIN(MPI_UNSIGNED_LONG, 526, long),
    PLAIN(MPI_UNSIGNED_LONG_LONG, 527, long long),
    PLAIN(MPI_FLOAT, 528, float),
    PLAIN(MPI_C_FLOAT_COMPLEX, 530, float[2]),
    PLAIN(MPI_DOUBLE, 532, double),
    PLAIN(MPI_C_DOUBLE_COMPLEX, 534, double[2]),
    PLAIN(MPI_LONG_DOUBLE, 544, long double),
    PLAIN(MPI_C_LONG_DOUBLE_COMPLEX, 548, long double[2]),
    PLAIN(MPI_C_BOOL, 568, bool),
    PLAIN(MPI_WCHAR, 572, wchar_t),
    PLAIN(MPI_CHAR, 579, char),
    PLAIN(MPI_SIGNED_CHAR, 580, char),
    PLAIN(MPI_UNSIGNED_CHAR, 581, char),
    PLAIN(MPI_BYTE, 583, char),
    PLAIN(MPI_LOGICAL, 536, int),
    PLAIN(MPI_INTEGER, 537, int),
    PLAIN(MPI_REAL, 538, float),
    PLAIN(MPI_COMPLEX, 539, float[2]),
    PLAIN(MPI_DOUBLE_PRECISION, 540, double),
    PLAIN(MPI_CHARACTER, 542, char),
    PLAIN(MPI_CXX_FLOAT_COMPLEX, 531, float[2]),
    PLAIN(MPI_CXX_DOUBLE_COMPLEX, 535, double[2]),
    PLAIN(MPI_CXX_LONG_DOUBLE_COMPLEX, 549, long double[2]),
    PLAIN(MPI_CXX_BOOL, 569, bool),
    PLAIN(MPI_DOUBLE_COMPLEX, 541, double[2]),
    PLAIN(MPI_2INT, 555, int[2]),
    PLAIN(MPI_2REAL, 560, float[2]),
    PLAIN(MPI_2DOUBLE_PRECISION, 561, double[2]),
    PLAIN(MPI_2INTEGER, 562, int[2]),
    PLAIN(MPI_INT8_T, 576, int8_t),
    PLAIN(MPI_UINT8_T, 577, int8_t),
    PLAIN(MPI_INT16_T, 584, int16_t),
    PLAIN(MPI_UINT16_T, 585, int16_t),
    PLAIN(MPI_INT32_T, 592, int32_t),
    PLAIN(MPI_UINT32_T, 593, int32_t),
    PLAIN(MPI_INT64_T, 600, int64_t),
    PLAIN(MPI_UINT64_T, 601, int64_t),
    PLAIN(MPI_LOGICAL1, 704, char[1]),
    PLAIN(MPI_LOGICAL2, 712, char[2]),
    PLAIN(MPI_LOGICAL4, 720, char[4]),
    PLAIN(MPI_LOGICAL8, 728, char[8]),
    PLAIN(MPI_LOGICAL16, 736, char[16]),
    PLAIN(MPI_INTEGER1, 705, char[1]),
    PLAIN(MPI_INTEGER2, 713, char[2]),
    PLAIN(MPI_INTEGER4, 721, char[4]),
    PLAIN(MPI_INTEGER8, 729, char[8]),
    PLAIN(MPI_INTEGER16, 737, char[16]),
    PLAIN(MPI_REAL2, 714, char[2]),
    PLAIN(MPI_REAL4, 722, char[4]),
    PLAIN(MPI_REAL8, 730, char[8]),
    PLAIN(MPI_REAL16, 738, char[16]),
    PLAIN(MPI_COMPLEX4, 723, char[4]),
    PLAIN(MPI_COMPLEX8, 731, char[8]),
    PLAIN(MPI_COMPLEX16, 739, char[16]),
    PLAIN(MPI_COMPLEX32, 747, char[32]),
    PAIR(MPI_FLOAT_INT, 552, float),
    PAIR(MPI_DOUBLE_INT, 553, double),
    PAIR(MPI_LONG_INT, 554, long),
    PAIR(MPI_SHORT_INT, 556, short),
    PAIR(MPI_LONG_DOUBLE_INT, 557, long double),
};

struct object_class datatype_class = {
    .predefined = (struct object *[256]){NULL},
    .predefined_count = 256,
    .null_handle = MPI_DATATYPE_NULL,
    .noun = "datatype",
    .null_name = "MPI_DATATYPE_NULL",
    .error = MPI_ERR_TYPE,
};

__attribute__((constructor)) static void index_types(void)
{
    for (size_t i = 0; i < LENGTH_OF(types); i++) {
        types[i].basic = &types[i];
        datatype_class.predefined[types[i].object.handle - NULL_HANDLE] = &types[i].object;
    }
}

/* Where a packed byte lies in an array of pairs, whose int comes last. */
static size_t place_of(const struct datatype *pair, size_t offset)
{
    size_t within = offset % (size_t)pair->size;
    size_t gap =
        within + sizeof(int) < (size_t)pair->size ? 0 : (size_t)(pair->true_extent - pair->size);

    return offset / (size_t)pair->size * (size_t)pair->extent + within + gap;
}

void datatype_pack(const struct datatype *type, const char *base, size_t offset, void *to,
                   size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = base[place_of(type, offset + i)];
}

void datatype_unpack(const struct datatype *type, char *base, size_t offset, const void *from,
                     size_t size)
{
    for (size_t i = 0; i < size; i++)
        base[place_of(type, offset + i)] = ((const char *)from)[i];
}

void data_copy(const struct data *to, const struct data *from)
{
    size_t size = MIN(to->size, from->size);
    char bounce[4096];

    if (!to->type) {
        data_pack(from, 0, to->base, size);
        return;
    }
    for (size_t done = 0; done < size; done += sizeof bounce) {
        data_pack(from, done, bounce, MIN(size - done, sizeof bounce));
        data_unpack(to, done, bounce, MIN(size - done, sizeof bounce));
    }
}

int mpi_type_size(struct datatype *datatype, MPI_Count *size)
{
    *size = datatype->size;
    return MPI_SUCCESS;
}

int mpi_type_get_extent(struct datatype *datatype, MPI_Count *lb, MPI_Count *extent)
{
    *lb = datatype->lower_bound;
    *extent = datatype->extent;
    return MPI_SUCCESS;
}

/* MPI_Pack and its family. Packed data have no header. */
#include "api/checks.h"
#include "datatype/external.h"
#include "procedures.h"

/* Checks that the buffer `PREFIXbuf` of `PREFIXsize` bytes has `needed` more after a position. */
static int check_space(const char *prefix, const void *buffer, MPI_Count size, MPI_Count position,
                       MPI_Count needed)
{
    if (position < 0 || position > size)
        return fail(MPI_ERR_ARG, "position is %" PRId64 ", but %ssize is %" PRId64, position,
                    prefix, size);
    if (needed > size - position)
        return fail(MPI_ERR_TRUNCATE,
                    "%ssize is %" PRId64 ", but %" PRId64 " bytes are needed at position %" PRId64,
                    prefix, size, needed, position);
    if (needed > 0 && !buffer)
        return fail(MPI_ERR_BUFFER, "%sbuf is NULL", prefix);
    return MPI_SUCCESS;
}

static int size_of(MPI_Count incount, const struct datatype *type, MPI_Count *size)
{
    if (__builtin_mul_overflow(incount, type->size, size))
        return fail(MPI_ERR_COUNT,
                    "incount is %" PRId64 ", which is too many elements of %" PRId64 " bytes",
                    incount, type->size);
    return MPI_SUCCESS;
}

int mpi_pack(const void *inbuf, MPI_Count incount, struct datatype *datatype, void *outbuf,
             MPI_Count outsize, MPI_Count *position, struct comm *comm)
{
    struct data data = data_of(inbuf, incount, datatype);
    int code = check_space("out", outbuf, outsize, *position, (MPI_Count)data.size);

    (void)comm;
    if (code || data.size == 0)
        return code;

    data_pack(&data, 0, (char *)outbuf + *position, data.size);
    *position += (MPI_Count)data.size;
    return MPI_SUCCESS;
}

int mpi_unpack(const void *inbuf, MPI_Count insize, MPI_Count *position, void *outbuf,
               MPI_Count outcount, struct datatype *datatype, struct comm *comm)
{
    struct data data = data_of(outbuf, outcount, datatype);
    int code = check_space("in", inbuf, insize, *position, (MPI_Count)data.size);

    (void)comm;
    if (code || data.size == 0)
        return code;

    data_unpack(&data, 0, (const char *)inbuf + *position, data.size);
    *position += (MPI_Count)data.size;
    return MPI_SUCCESS;
}

int mpi_pack_size(MPI_Count incount, struct datatype *datatype, struct comm *comm, MPI_Count *size)
{
    (void)comm;
    return size_of(incount, datatype, size);
}

int mpi_pack_external_size(const char *datarep, MPI_Count incount, struct datatype *datatype,
                           MPI_Count *size)
{
    if (strcmp(datarep, "external32") != 0)
        return fail(MPI_ERR_UNSUPPORTED_DATAREP, "datarep is \"%s\", but must be \"external32\"",
                    datarep);

    int code = size_of(incount, datatype, size);
    if (!code)
        *size = external_size(datatype, *size);
    return code;
}

int mpi_pack_external(const char *datarep, const void *inbuf, MPI_Count incount,
                      struct datatype *datatype, void *outbuf, MPI_Count outsize,
                      MPI_Count *position)
{
    struct data data = data_of(inbuf, incount, datatype);
    MPI_Count size;
    int code = mpi_pack_external_size(datarep, incount, datatype, &size);

    if (!code)
        code = check_space("out", outbuf, outsize, *position, size);
    if (code || size == 0)
        return code;

    external_pack(&data, datatype, 0, (char *)outbuf + *position);
    *position += size;
    return MPI_SUCCESS;
}

int mpi_unpack_external(const char *datarep, const void *inbuf, MPI_Count insize,
                        MPI_Count *position, void *outbuf, MPI_Count outcount,
                        struct datatype *datatype)
{
    struct data data = data_of(outbuf, outcount, datatype);
    MPI_Count size;
    int code = mpi_pack_external_size(datarep, outcount, datatype, &size);

    if (!code)
        code = check_space("in", inbuf, insize, *position, size);
    if (code || size == 0)
        return code;

    external_unpack(&data, datatype, 0, (const char *)inbuf + *position);
    *position += size;
    return MPI_SUCCESS;
}

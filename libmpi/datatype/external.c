#include "datatype/external.h"

#include "datatype/signature.h"

#include <sys/param.h>

/* A multiple of the size of every basic element. */
#define PIECE_SIZE 4096

/* IEEE 754's binary128. */
typedef float quadruple __attribute__((mode(TF)));

struct format {
    enum encoding encoding;
    size_t native;
    size_t external;
};

static struct format format_of(const struct signature *element)
{
    return (struct format){element->encoding, (size_t)(element->total[IN_BYTES] / element->numbers),
                           (size_t)(element->total[IN_EXTERNAL_BYTES] / element->numbers)};
}

/* Where this machine keeps a number's byte, counted from the least significant. */
static size_t place_of(size_t byte, size_t size)
{
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? byte : size - 1 - byte;
}

static void encode_bits(struct format format, unsigned char *to, const unsigned char *from)
{
    for (size_t byte = 0; byte < format.external; byte++)
        to[format.external - 1 - byte] = from[place_of(byte, format.native)];
}

static void decode_bits(struct format format, unsigned char *to, const unsigned char *from)
{
    unsigned char fill = format.encoding == ENCODING_SIGNED && from[0] >= 0x80 ? 0xff : 0;

    for (size_t byte = 0; byte < format.native; byte++)
        to[place_of(byte, format.native)] =
            byte < format.external ? from[format.external - 1 - byte] : fill;
}

static const struct format quadruple_format = {ENCODING_BITS, sizeof(quadruple), sizeof(quadruple)};

static void encode_long_double(unsigned char *to, const unsigned char *from)
{
    long double number;

    memcpy(&number, from, sizeof number);
    encode_bits(quadruple_format, to, (unsigned char *)&(quadruple){number});
}

static void decode_long_double(unsigned char *to, const unsigned char *from)
{
    quadruple wide;

    decode_bits(quadruple_format, (unsigned char *)&wide, from);
    memcpy(to, &(long double){(long double)wide}, sizeof(long double));
}

MPI_Count external_size(const struct datatype *type, MPI_Count size)
{
    return signature_convert(type->signature, size, IN_BYTES, IN_EXTERNAL_BYTES);
}

/* The format of the numbers at an offset, and how many bytes of them to convert at once. */
static size_t next_piece(const struct data *data, const struct datatype *type, size_t offset,
                         struct format *format)
{
    MPI_Count size = (MPI_Count)MIN(data->size - offset, PIECE_SIZE);

    *format = format_of(signature_element_at(type->signature, (MPI_Count)offset, &size));
    return (size_t)size;
}

void external_pack(const struct data *data, const struct datatype *type, size_t offset, void *to)
{
    unsigned char native[PIECE_SIZE];
    unsigned char *next = to;
    struct format format;

    for (size_t size; offset < data->size; offset += size) {
        size = next_piece(data, type, offset, &format);
        data_pack(data, offset, native, size);

        for (size_t i = 0; i < size; i += format.native, next += format.external)
            if (format.encoding == ENCODING_LONG_DOUBLE)
                encode_long_double(next, native + i);
            else
                encode_bits(format, next, native + i);
    }
}

void external_unpack(const struct data *data, const struct datatype *type, size_t offset,
                     const void *from)
{
    unsigned char native[PIECE_SIZE];
    const unsigned char *next = from;
    struct format format;

    for (size_t size; offset < data->size; offset += size) {
        size = next_piece(data, type, offset, &format);

        for (size_t i = 0; i < size; i += format.native, next += format.external)
            if (format.encoding == ENCODING_LONG_DOUBLE)
                decode_long_double(native + i, next);
            else
                decode_bits(format, native + i, next);
        data_unpack(data, offset, native, size);
    }
}

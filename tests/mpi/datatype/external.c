/* external32 has the standard's bytes, also for types whose size or format differs here.
 *
 * ranks: 1
 */
#include "check.h"

#include <float.h>

/* The value must become these bytes. It is replaced by what they unpack to. */
static void round_trip(void *value, MPI_Datatype type, const char *expected, MPI_Count length)
{
    unsigned char packed[64];
    MPI_Count position = 0;
    MPI_Count bytes;

    MPI_Pack_external_size_c("external32", 3, type, &bytes);
    CHECK_EQUAL(bytes, 3 * length);

    MPI_Pack_external_c("external32", value, 1, type, packed, length, &position);
    CHECK_EQUAL(position, length);
    CHECK(memcmp(packed, expected, (size_t)length) == 0);

    MPI_Type_size_c(type, &bytes);
    memset(value, 0x55, (size_t)bytes);
    position = 0;
    MPI_Unpack_external_c("external32", packed, length, &position, value, 1, type);
    CHECK_EQUAL(position, length);
}

#define CHECK_BYTES(c_type, value, type, bytes)                                                    \
    do {                                                                                           \
        c_type variable = (value);                                                                 \
        round_trip(&variable, type, bytes, sizeof(bytes) - 1);                                     \
        CHECK(variable == (value));                                                                \
    } while (0)

static void test_pair(void)
{
    struct {
        long value;
        int index;
    } pair = {-3, 4};

    round_trip(&pair, MPI_LONG_INT, "\xff\xff\xff\xfd\0\0\0\4", 8);
    CHECK(pair.value == -3 && pair.index == 4);
}

static void test_complex(void)
{
    float number[] = {1, -2};

    round_trip(number, MPI_C_FLOAT_COMPLEX, "\x3f\x80\0\0\xc0\0\0\0", 8);
    CHECK(number[0] == 1 && number[1] == -2);
}

int main(void)
{
    start_test();
    CHECK_BYTES(bool, true, MPI_C_BOOL, "\1");
    CHECK_BYTES(wchar_t, 0xfffd, MPI_WCHAR, "\xff\xfd");
    CHECK_BYTES(long, -2, MPI_LONG, "\xff\xff\xff\xfe");
    CHECK_BYTES(unsigned long, 0xfffffffe, MPI_UNSIGNED_LONG, "\xff\xff\xff\xfe");
    CHECK_BYTES(MPI_Aint, 258, MPI_AINT, "\0\0\0\0\0\0\1\2");
    CHECK_BYTES(double, -1.5, MPI_DOUBLE, "\xbf\xf8\0\0\0\0\0\0");
    CHECK_BYTES(long double, -1 - DBL_EPSILON, MPI_LONG_DOUBLE,
                "\xbf\xff\0\0\0\0\0\0\x10\0\0\0\0\0\0\0");
    test_pair();
    test_complex();
    MPI_Finalize();
}

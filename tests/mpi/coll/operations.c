/* Every predefined operation on every type: right at the type's extremes where the pair
 * is allowed, and refused where it is not.
 *
 * ranks: 2
 */
#include "check.h"

#include <complex.h>
#include <float.h>
#include <math.h>

enum {
    SUM,
    PROD,
    MIN,
    MAX,
    BAND,
    BOR,
    BXOR,
    LAND,
    LOR,
    LXOR,
    MINLOC,
    MAXLOC,
    OPS
};

static const MPI_Op ops[] = {MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_BAND,   MPI_BOR,
                             MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR, MPI_MINLOC, MPI_MAXLOC};

/* Sets of operations. */
enum {
    ARITHMETIC = 1 << SUM | 1 << PROD,
    REAL = ARITHMETIC | 1 << MIN | 1 << MAX,
    BITWISE = 1 << BAND | 1 << BOR | 1 << BXOR,
    LOGICAL = 1 << LAND | 1 << LOR | 1 << LXOR,
    INTEGER = REAL | BITWISE | LOGICAL,
    LOCATING = 1 << MINLOC | 1 << MAXLOC,
};

/* Each of so many values meets each, and the odd count leaves the vector loops a tail. */
#define VALUES 9
#define COUNT (VALUES * VALUES)

/* Gives false if the operation is refused, as it should be. Otherwise `local` and `global` are
 * `left op right`, from MPI_Reduce_local and from MPI_Allreduce. */
static bool combine(int op, int allowed, MPI_Datatype type, const void *left, const void *right,
                    void *local, void *global, size_t bytes)
{
    memcpy(local, right, bytes);

    int code = MPI_Reduce_local(left, local, COUNT, type, ops[op]);

    if (!(allowed >> op & 1)) {
        CHECK_FAILS(code, MPI_ERR_OP, "is not defined for");
        return false;
    }

    CHECK_EQUAL(code, MPI_SUCCESS);
    CHECK(!MPI_Allreduce(rank ? right : left, global, COUNT, type, ops[op], MPI_COMM_WORLD));
    return true;
}

/* Defines NAME(datatype, allowed). `model` makes a result of `op`, `a` and `b`. */
#define DEFINE_TEST(name, element, model, are_same, ...)                                           \
    static void name(MPI_Datatype datatype, int allowed)                                           \
    {                                                                                              \
        typedef element type;                                                                      \
        const type values[VALUES] = {__VA_ARGS__};                                                 \
        type left[COUNT], right[COUNT], local[COUNT], global[COUNT];                               \
                                                                                                   \
        for (int i = 0; i < COUNT; i++) {                                                          \
            left[i] = values[i / VALUES];                                                          \
            right[i] = values[i % VALUES];                                                         \
        }                                                                                          \
        for (int op = 0; op < OPS; op++) {                                                         \
            if (!combine(op, allowed, datatype, left, right, local, global, sizeof left))          \
                continue;                                                                          \
            for (int i = 0; i < COUNT; i++) {                                                      \
                type a = left[i], b = right[i], expected = model;                                  \
                                                                                                   \
                CHECK(are_same(local[i], expected) && are_same(global[i], expected));              \
            }                                                                                      \
        }                                                                                          \
    }

static __uint128_t integer_model(int op, __uint128_t a, __uint128_t b, bool is_less)
{
    __uint128_t results[] = {a + b, a * b, is_less ? a : b, is_less ? b : a, a & b,
                             a | b, a ^ b, a && b,          a || b,          !a != !b};

    return results[op];
}

#define EQUAL(one, other) ((one) == (other))
#define TOP_BIT ((__uint128_t)1 << (8 * sizeof(type) - 1))

#define INTEGER_TEST(name, element)                                                                \
    DEFINE_TEST(name, element, (type)integer_model(op, (__uint128_t)a, (__uint128_t)b, a < b),     \
                EQUAL, 0, 1, 2, 85, (type)-1, (type)-2, (type)TOP_BIT, (type)(TOP_BIT - 1),        \
                (type)(TOP_BIT + 1))

INTEGER_TEST(test_i8, int8_t)
INTEGER_TEST(test_i16, int16_t)
INTEGER_TEST(test_i32, int32_t)
INTEGER_TEST(test_i64, int64_t)
INTEGER_TEST(test_i128, __int128_t)
INTEGER_TEST(test_u8, uint8_t)
INTEGER_TEST(test_u16, uint16_t)
INTEGER_TEST(test_u32, uint32_t)
INTEGER_TEST(test_u64, uint64_t)

#define SAME_REAL(one, other) ((one) == (other) || ((one) != (one) && (other) != (other)))
#define SAME_COMPLEX(one, other)                                                                   \
    (SAME_REAL(__real__(one), __real__(other)) && SAME_REAL(__imag__(one), __imag__(other)))

/* Defines test_NAME and test_complex_NAME. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type. */
#define FLOATING_TESTS(name, real, largest, tiniest, epsilon)                                      \
    DEFINE_TEST(test_##name, real,                                                                 \
                op == SUM                ? a + b                                                   \
                : op == PROD             ? a * b                                                   \
                : (a < b) == (op == MIN) ? a                                                       \
                                         : b,                                                      \
                SAME_REAL, 0, 1, -3, (largest), -(largest), (tiniest), 1 + (epsilon), INFINITY,    \
                -INFINITY)                                                                         \
    DEFINE_TEST(test_complex_##name, _Complex real, op == SUM ? a + b : a * b, SAME_COMPLEX, 0, 1, \
                I, (largest), -(largest)*I, (tiniest), 1 + (epsilon) + I, 1 - (epsilon) + I,       \
                3 - 7 * I)

/* NOLINTEND(bugprone-macro-parentheses) */
FLOATING_TESTS(float, float, FLT_MAX, FLT_TRUE_MIN, FLT_EPSILON)
FLOATING_TESTS(double, double, DBL_MAX, DBL_TRUE_MIN, DBL_EPSILON)
FLOATING_TESTS(long_double, long double, LDBL_MAX, LDBL_TRUE_MIN, LDBL_EPSILON)

#ifdef __FLT16_MAX__
FLOATING_TESTS(half, _Float16, __FLT16_MAX__, __FLT16_DENORM_MIN__, __FLT16_EPSILON__)
#endif
#ifdef __FLT128_MAX__
FLOATING_TESTS(quad, _Float128, __FLT128_MAX__, __FLT128_DENORM_MIN__, __FLT128_EPSILON__)
#endif

#define SAME_PAIR(one, other) ((one).value == (other).value && (one).index == (other).index)

#define PAIR_TEST(name, value_type, index_type, lowest, highest)                                   \
    struct name {                                                                                  \
        value_type value;                                                                          \
        index_type index;                                                                          \
    };                                                                                             \
    DEFINE_TEST(                                                                                   \
        name, struct name,                                                                         \
        (a.value == b.value ? a.index < b.index : (a.value < b.value) == (op == MINLOC)) ? a : b,  \
        SAME_PAIR, {0, 0}, {0, 1}, {0, -1}, {1, 5}, {-1, 5}, {lowest, 2}, {highest, 3},            \
        {highest, 1 << 30}, {lowest, INT32_MIN})

PAIR_TEST(test_short_int, short, int, INT16_MIN, INT16_MAX)
PAIR_TEST(test_int_int, int, int, INT32_MIN, INT32_MAX)
PAIR_TEST(test_long_int, long, int, INT64_MIN, INT64_MAX)
PAIR_TEST(test_float_int, float, int, -FLT_MAX, INFINITY)
PAIR_TEST(test_double_int, double, int, -DBL_MAX, INFINITY)
PAIR_TEST(test_long_double_int, long double, int, -LDBL_MAX, INFINITY)
PAIR_TEST(test_float_float, float, float, -FLT_MAX, INFINITY)
PAIR_TEST(test_double_double, double, double, -DBL_MAX, INFINITY)

#define TYPES(...)                                                                                 \
    (const MPI_Datatype[])                                                                         \
    {                                                                                              \
        __VA_ARGS__, MPI_DATATYPE_NULL                                                             \
    }

static const struct {
    void (*test)(MPI_Datatype datatype, int allowed);
    int allowed;
    const MPI_Datatype *types;
} rows[] = {
    {test_i8, INTEGER, TYPES(MPI_SIGNED_CHAR, MPI_INT8_T)},
    {test_i16, INTEGER, TYPES(MPI_SHORT, MPI_INT16_T)},
    {test_i32, INTEGER, TYPES(MPI_INT, MPI_INT32_T)},
    {test_i64, INTEGER, TYPES(MPI_LONG, MPI_LONG_LONG, MPI_INT64_T)},
    {test_u8, INTEGER, TYPES(MPI_UNSIGNED_CHAR, MPI_UINT8_T)},
    {test_u16, INTEGER, TYPES(MPI_UNSIGNED_SHORT, MPI_UINT16_T)},
    {test_u32, INTEGER, TYPES(MPI_UNSIGNED, MPI_UINT32_T)},
    {test_u64, INTEGER, TYPES(MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT64_T)},
    {test_i8, INTEGER, TYPES(MPI_INTEGER1)},
    {test_i16, INTEGER, TYPES(MPI_INTEGER2)},
    {test_i32, INTEGER, TYPES(MPI_INTEGER, MPI_INTEGER4)},
    {test_i64, INTEGER, TYPES(MPI_INTEGER8, MPI_AINT, MPI_OFFSET, MPI_COUNT)},
    {test_i128, INTEGER, TYPES(MPI_INTEGER16)},
    {test_u8, LOGICAL, TYPES(MPI_C_BOOL, MPI_CXX_BOOL, MPI_LOGICAL1)},
    {test_i16, LOGICAL, TYPES(MPI_LOGICAL2)},
    {test_i32, LOGICAL, TYPES(MPI_LOGICAL, MPI_LOGICAL4)},
    {test_i64, LOGICAL, TYPES(MPI_LOGICAL8)},
    {test_i128, LOGICAL, TYPES(MPI_LOGICAL16)},
    {test_u8, BITWISE, TYPES(MPI_BYTE)},
    {test_u32, 0, TYPES(MPI_PACKED, MPI_WCHAR)},
    {test_float, REAL, TYPES(MPI_FLOAT, MPI_REAL, MPI_REAL4)},
    {test_double, REAL, TYPES(MPI_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL8)},
    {test_long_double, REAL, TYPES(MPI_LONG_DOUBLE)},
    {test_complex_float, ARITHMETIC,
     TYPES(MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_COMPLEX, MPI_COMPLEX8)},
    {test_complex_double, ARITHMETIC,
     TYPES(MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX16)},
    {test_complex_long_double, ARITHMETIC,
     TYPES(MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX)},
#ifdef __FLT16_MAX__
    {test_half, REAL, TYPES(MPI_REAL2)},
    {test_complex_half, ARITHMETIC, TYPES(MPI_COMPLEX4)},
#endif
#ifdef __FLT128_MAX__
    {test_quad, REAL, TYPES(MPI_REAL16)},
    {test_complex_quad, ARITHMETIC, TYPES(MPI_COMPLEX32)},
#endif
    {test_short_int, LOCATING, TYPES(MPI_SHORT_INT)},
    {test_int_int, LOCATING, TYPES(MPI_2INT, MPI_2INTEGER)},
    {test_long_int, LOCATING, TYPES(MPI_LONG_INT)},
    {test_float_int, LOCATING, TYPES(MPI_FLOAT_INT)},
    {test_double_int, LOCATING, TYPES(MPI_DOUBLE_INT)},
    {test_long_double_int, LOCATING, TYPES(MPI_LONG_DOUBLE_INT)},
    {test_float_float, LOCATING, TYPES(MPI_2REAL)},
    {test_double_double, LOCATING, TYPES(MPI_2DOUBLE_PRECISION)},
};

int main(void)
{
    start_test();
    return_errors();

    for (int i = 0; i < LENGTH_OF(rows); i++)
        for (const MPI_Datatype *type = rows[i].types; *type != MPI_DATATYPE_NULL; type++)
            rows[i].test(*type, rows[i].allowed);

    MPI_Finalize();
}

/* Built once for each instruction set, with KERNELS as the table's name. The compiler vectorises
 * the loops; each element's result is the same in all of the builds. */
#include "op/kernels.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and operators. */

/* The pragma says that iterations are independent, which holds even if `to` is an operand. */
#define KERNEL(name, type, result)                                                                 \
    static void name(void *to, const void *left, const void *right, size_t size,                   \
                     const struct keel_reduction *reduction)                                       \
    {                                                                                              \
        typedef type __attribute__((aligned(1), may_alias)) element;                               \
        size_t count = size / sizeof(element);                                                     \
                                                                                                   \
        (void)reduction;                                                                           \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++)                                     \
        {                                                                                          \
            type a = ((const element *)left)[i];                                                   \
            type b = ((const element *)right)[i];                                                  \
                                                                                                   \
            ((element *)to)[i] = (result);                                                         \
        }                                                                                          \
    }

#define ORDER_KERNELS(name, type)                                                                  \
    KERNEL(min_##name, type, a < b ? a : b)                                                        \
    KERNEL(max_##name, type, a > b ? a : b)

#define ARITHMETIC_KERNELS(name, type)                                                             \
    KERNEL(sum_##name, type, a + b)                                                                \
    KERNEL(prod_##name, type, (a * b))

/* Signed integers share the unsigned kernels, which wrap, but for their order. */
#define INTEGER_KERNELS(bits, signed_type, type)                                                   \
    ORDER_KERNELS(i##bits, signed_type)                                                            \
    KERNEL(sum_##bits, type, a + b)                                                                \
    KERNEL(prod_##bits, type, 1U * a * b)                                                          \
    KERNEL(band_##bits, type, (a & b))                                                             \
    KERNEL(bor_##bits, type, a | b)                                                                \
    KERNEL(bxor_##bits, type, a ^ b)                                                               \
    KERNEL(land_##bits, type, (a != 0) & (b != 0))                                                 \
    KERNEL(lor_##bits, type, (a | b) != 0)                                                         \
    KERNEL(lxor_##bits, type, (a != 0) ^ (b != 0))

#define REAL_KERNELS(name, type, complex_type)                                                     \
    ORDER_KERNELS(name, type)                                                                      \
    ARITHMETIC_KERNELS(name, type)                                                                 \
    KERNEL(prod_complex_##name, complex_type, (a * b))

#define WINS(order) (a.value order b.value || (a.value == b.value && a.index < b.index))

#define PAIR_KERNELS(name, value_type, index_type)                                                 \
    struct __attribute__((packed, may_alias)) name {                                               \
        value_type value;                                                                          \
        index_type index;                                                                          \
    };                                                                                             \
    KERNEL(minloc_##name, struct name, WINS(<) ? a : b)                                            \
    KERNEL(maxloc_##name, struct name, WINS(>) ? a : b)

/* NOLINTEND(bugprone-macro-parentheses) */

#define ORDER_ROW(name) [OPERATION_MIN] = min_##name, [OPERATION_MAX] = max_##name

#define INTEGER_ROW(sign, bits)                                                                    \
    ORDER_ROW(sign##bits), [OPERATION_SUM] = sum_##bits, [OPERATION_PROD] = prod_##bits,           \
                           [OPERATION_BAND] = band_##bits, [OPERATION_BOR] = bor_##bits,           \
                           [OPERATION_BXOR] = bxor_##bits, [OPERATION_LAND] = land_##bits,         \
                           [OPERATION_LOR] = lor_##bits, [OPERATION_LXOR] = lxor_##bits

#define REAL_ROW(name) ORDER_ROW(name), [OPERATION_SUM] = sum_##name, [OPERATION_PROD] = prod_##name
#define COMPLEX_ROW(name) [OPERATION_SUM] = sum_##name, [OPERATION_PROD] = prod_complex_##name
#define PAIR_ROW(name) [OPERATION_MINLOC] = minloc_##name, [OPERATION_MAXLOC] = maxloc_##name

INTEGER_KERNELS(8, int8_t, uint8_t)
INTEGER_KERNELS(16, int16_t, uint16_t)
INTEGER_KERNELS(32, int32_t, uint32_t)
INTEGER_KERNELS(64, int64_t, uint64_t)
INTEGER_KERNELS(128, __int128_t, __uint128_t)

ORDER_KERNELS(u8, uint8_t)
ORDER_KERNELS(u16, uint16_t)
ORDER_KERNELS(u32, uint32_t)
ORDER_KERNELS(u64, uint64_t)

REAL_KERNELS(float, float, float _Complex)
REAL_KERNELS(double, double, double _Complex)
REAL_KERNELS(long_double, long double, long double _Complex)

#ifdef __FLT16_MAX__
REAL_KERNELS(half, _Float16, _Float16 _Complex)
#endif

#ifdef __FLT128_MAX__
REAL_KERNELS(quad, _Float128, _Float128 _Complex)
#endif

PAIR_KERNELS(short_int, short, int)
PAIR_KERNELS(int_int, int, int)
PAIR_KERNELS(long_int, long, int)
PAIR_KERNELS(float_int, float, int)
PAIR_KERNELS(double_int, double, int)
PAIR_KERNELS(long_double_int, long double, int)
PAIR_KERNELS(float_float, float, float)
PAIR_KERNELS(double_double, double, double)

const struct kernels KERNELS = {{
    [ELEMENT_I8] = {INTEGER_ROW(i, 8)},
    [ELEMENT_I16] = {INTEGER_ROW(i, 16)},
    [ELEMENT_I32] = {INTEGER_ROW(i, 32)},
    [ELEMENT_I64] = {INTEGER_ROW(i, 64)},
    [ELEMENT_I128] = {INTEGER_ROW(i, 128)},
    [ELEMENT_U8] = {INTEGER_ROW(u, 8)},
    [ELEMENT_U16] = {INTEGER_ROW(u, 16)},
    [ELEMENT_U32] = {INTEGER_ROW(u, 32)},
    [ELEMENT_U64] = {INTEGER_ROW(u, 64)},
    [ELEMENT_FLOAT] = {REAL_ROW(float)},
    [ELEMENT_DOUBLE] = {REAL_ROW(double)},
    [ELEMENT_LONG_DOUBLE] = {REAL_ROW(long_double)},
    [ELEMENT_FLOAT_COMPLEX] = {COMPLEX_ROW(float)},
    [ELEMENT_DOUBLE_COMPLEX] = {COMPLEX_ROW(double)},
    [ELEMENT_LONG_DOUBLE_COMPLEX] = {COMPLEX_ROW(long_double)},
#ifdef __FLT16_MAX__
    [ELEMENT_HALF] = {REAL_ROW(half)},
    [ELEMENT_HALF_COMPLEX] = {COMPLEX_ROW(half)},
#endif
#ifdef __FLT128_MAX__
    [ELEMENT_QUAD] = {REAL_ROW(quad)},
    [ELEMENT_QUAD_COMPLEX] = {COMPLEX_ROW(quad)},
#endif
    [ELEMENT_SHORT_INT] = {PAIR_ROW(short_int)},
    [ELEMENT_INT_INT] = {PAIR_ROW(int_int)},
    [ELEMENT_LONG_INT] = {PAIR_ROW(long_int)},
    [ELEMENT_FLOAT_INT] = {PAIR_ROW(float_int)},
    [ELEMENT_DOUBLE_INT] = {PAIR_ROW(double_int)},
    [ELEMENT_LONG_DOUBLE_INT] = {PAIR_ROW(long_double_int)},
    [ELEMENT_FLOAT_FLOAT] = {PAIR_ROW(float_float)},
    [ELEMENT_DOUBLE_DOUBLE] = {PAIR_ROW(double_double)},
}};

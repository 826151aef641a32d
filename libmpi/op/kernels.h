/* The kernels of the predefined operations. They work on packed elements, at any alignment. */
#ifndef KEEL_OP_KERNELS_H
#define KEEL_OP_KERNELS_H

#include <keel/collective.h>

enum operation {
    OPERATION_SUM,
    OPERATION_PROD,
    OPERATION_MIN,
    OPERATION_MAX,
    OPERATION_BAND,
    OPERATION_BOR,
    OPERATION_BXOR,
    OPERATION_LAND,
    OPERATION_LOR,
    OPERATION_LXOR,
    OPERATION_MINLOC,
    OPERATION_MAXLOC,
    OPERATIONS,
};

enum element {
    ELEMENT_NONE,
    ELEMENT_I8,
    ELEMENT_I16,
    ELEMENT_I32,
    ELEMENT_I64,
    ELEMENT_I128,
    ELEMENT_U8,
    ELEMENT_U16,
    ELEMENT_U32,
    ELEMENT_U64,
    ELEMENT_HALF,
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE,
    ELEMENT_LONG_DOUBLE,
    ELEMENT_QUAD,
    ELEMENT_HALF_COMPLEX,
    ELEMENT_FLOAT_COMPLEX,
    ELEMENT_DOUBLE_COMPLEX,
    ELEMENT_LONG_DOUBLE_COMPLEX,
    ELEMENT_QUAD_COMPLEX,
    ELEMENT_SHORT_INT,
    ELEMENT_INT_INT,
    ELEMENT_LONG_INT,
    ELEMENT_FLOAT_INT,
    ELEMENT_DOUBLE_INT,
    ELEMENT_LONG_DOUBLE_INT,
    ELEMENT_FLOAT_FLOAT,
    ELEMENT_DOUBLE_DOUBLE,
    ELEMENTS,
};

typedef void kernel(void *to, const void *left, const void *right, size_t size,
                    const struct keel_reduction *reduction);

/* NULL where an operation means nothing, or the compiler lacks the type. */
struct kernels {
    kernel *of[ELEMENTS][OPERATIONS];
};

/* One source, built for several processors. The baseline has SSE2 or NEON. */
extern const struct kernels kernels_baseline, kernels_avx2, kernels_avx512;

/* The best that this processor runs. */
const struct kernels *kernels_choose(void);

#endif

/* Every build of the kernels that this processor can run gives the same bits as the baseline does
 * one element at a time: at any length and alignment, and in place. */
#include "../../libmpi/op/kernels.h"

#include <stdlib.h>

#define BYTES 2048

static const size_t units[ELEMENTS] = {
    [ELEMENT_I8] = 1,
    [ELEMENT_I16] = 2,
    [ELEMENT_I32] = 4,
    [ELEMENT_I64] = 8,
    [ELEMENT_I128] = 16,
    [ELEMENT_U8] = 1,
    [ELEMENT_U16] = 2,
    [ELEMENT_U32] = 4,
    [ELEMENT_U64] = 8,
    [ELEMENT_HALF] = 2,
    [ELEMENT_FLOAT] = 4,
    [ELEMENT_DOUBLE] = 8,
    [ELEMENT_QUAD] = 16,
    [ELEMENT_HALF_COMPLEX] = 4,
    [ELEMENT_FLOAT_COMPLEX] = 8,
    [ELEMENT_DOUBLE_COMPLEX] = 16,
    [ELEMENT_QUAD_COMPLEX] = 32,
    [ELEMENT_SHORT_INT] = 6,
    [ELEMENT_INT_INT] = 8,
    [ELEMENT_LONG_INT] = 12,
    [ELEMENT_FLOAT_INT] = 8,
    [ELEMENT_DOUBLE_INT] = 12,
    [ELEMENT_FLOAT_FLOAT] = 8,
    [ELEMENT_DOUBLE_DOUBLE] = 16,
};

/* Bytes near 0x3f or 0xbf make floating-point numbers of every width that are near 1 or -1. */
static void fill(unsigned char *bytes)
{
    for (size_t i = 0; i < BYTES; i++)
        bytes[i] = (unsigned char)(0x3e + random() % 3 + (random() % 2) * 0x80);
}

static bool agrees(kernel *model, kernel *tested, size_t unit)
{
    unsigned char left[BYTES], right[BYTES], expected[BYTES], apart[BYTES];
    size_t offset = (size_t)random() % 64;
    size_t size = (size_t)random() % (BYTES - offset) / unit * unit;

    fill(left);
    fill(right);
    memcpy(expected, right, BYTES);
    memcpy(apart, right, BYTES);

    for (size_t at = offset; at < offset + size; at += unit)
        model(expected + at, left + at, right + at, unit, NULL);
    tested(apart + offset, left + offset, right + offset, size, NULL);
    tested(right + offset, left + offset, right + offset, size, NULL);
    return memcmp(apart, expected, BYTES) == 0 && memcmp(right, expected, BYTES) == 0;
}

static int count_faults(const struct kernels *tested, const char *name)
{
    int faults = 0;

    for (int element = 0; element < ELEMENTS; element++) {
        for (int operation = 0; operation < OPERATIONS; operation++) {
            kernel *model = kernels_baseline.of[element][operation];

            for (int i = 0; model && units[element] && i < 20; i++)
                if (!agrees(model, tested->of[element][operation], units[element]))
                    faults += fprintf(stderr, "%s: element %d, operation %d\n", name, element,
                                      operation) > 0;
        }
    }
    return faults;
}

int main(void)
{
    int faults = count_faults(&kernels_baseline, "baseline");

#ifdef __x86_64__
    if (kernels_choose() != &kernels_baseline)
        faults += count_faults(&kernels_avx2, "avx2");
#endif
    faults += count_faults(kernels_choose(), "best");
    return faults > 0;
}

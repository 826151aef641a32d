/* The two descriptors in which gfortran passes an assumed-rank argument. */
#ifndef KEEL_FORTRAN_DESCRIPTORS_H
#define KEEL_FORTRAN_DESCRIPTORS_H

#include "base/compiler.h"

#include <ISO_Fortran_binding.h>
#include <stdbool.h>

/* Its own, for procedures that are not BIND(C). The layout is fixed for libgfortran.so.5. */
struct descriptor {
    void *base_addr;
    size_t offset;
    size_t element_size;
    int version;
    signed char rank;
    signed char type;
    short attribute;
    ptrdiff_t span;
    struct {
        ptrdiff_t stride; /* in spans */
        ptrdiff_t lower_bound;
        ptrdiff_t upper_bound;
    } dimensions[];
};

/* Level 0 is an element's bytes, and each further one a dimension. Those that continue the level
 * below without a gap are merged into it. Strides are in bytes. */
struct section {
    char *base;
    int level_count;
    struct level {
        ptrdiff_t extent;
        ptrdiff_t stride;
    } levels[CFI_MAX_RANK + 1];
};

struct section section_of_descriptor(const struct descriptor *descriptor);
struct section section_of_c_descriptor(const CFI_cdesc_t *descriptor);

/* Quick tests, which clear only scalars and plain vectors. */
static inline bool descriptor_may_have_gaps(const struct descriptor *descriptor)
{
    if (unlikely(descriptor->rank != 1))
        return descriptor->rank != 0;
    return unlikely(descriptor->dimensions[0].stride != 1) ||
           unlikely(descriptor->span != (ptrdiff_t)descriptor->element_size);
}

static inline bool c_descriptor_may_have_gaps(const CFI_cdesc_t *descriptor)
{
    if (unlikely(descriptor->rank != 1))
        return descriptor->rank != 0;
    return descriptor->dim[0].sm != (ptrdiff_t)descriptor->elem_len;
}

/* These may say so of a section whose odd strides are never taken. */
static inline bool descriptor_has_gaps(const struct descriptor *descriptor)
{
    ptrdiff_t size = (ptrdiff_t)descriptor->element_size;

    for (int i = 0; i < descriptor->rank; i++) {
        if (descriptor->dimensions[i].stride * descriptor->span != size)
            return true;
        size *= descriptor->dimensions[i].upper_bound - descriptor->dimensions[i].lower_bound + 1;
    }
    return false;
}

static inline bool c_descriptor_has_gaps(const CFI_cdesc_t *descriptor)
{
    ptrdiff_t size = (ptrdiff_t)descriptor->elem_len;

    for (int i = 0; i < descriptor->rank; i++) {
        if (descriptor->dim[i].sm != size)
            return true;
        size *= descriptor->dim[i].extent;
    }
    return false;
}

#endif

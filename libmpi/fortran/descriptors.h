/* The two descriptors in which gfortran passes an assumed-rank argument. */
#ifndef KEEL_FORTRAN_DESCRIPTORS_H
#define KEEL_FORTRAN_DESCRIPTORS_H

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

/* These may say so of a section whose odd strides are never taken. */
static inline bool descriptor_has_gaps(const struct descriptor *descriptor)
{
    ptrdiff_t size = (ptrdiff_t)descriptor->element_size;

    if (descriptor->rank == 1)
        return descriptor->dimensions[0].stride != 1 || descriptor->span != size;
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

    if (descriptor->rank == 1)
        return descriptor->dim[0].sm != size;
    for (int i = 0; i < descriptor->rank; i++) {
        if (descriptor->dim[i].sm != size)
            return true;
        size *= descriptor->dim[i].extent;
    }
    return false;
}

#endif

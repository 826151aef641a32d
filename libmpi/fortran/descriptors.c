#include "fortran/descriptors.h"

#include "fortran/arguments.h"

static struct section one_element(void *base, size_t size)
{
    return (struct section){base, 1, {{(ptrdiff_t)size, 1}}};
}

/* An array of assumed size has a negative extent. Like an empty one, it has no gaps. */
static void add_dimension(struct section *section, ptrdiff_t extent, ptrdiff_t stride)
{
    struct level *last = &section->levels[section->level_count - 1];

    if (extent <= 0 || section->levels[0].extent == 0)
        *section = one_element(section->base, 0);
    else if (stride == last->extent * last->stride)
        last->extent *= extent;
    else if (extent > 1)
        section->levels[section->level_count++] = (struct level){extent, stride};
}

struct section section_of_descriptor(const struct descriptor *descriptor)
{
    struct section section = one_element(descriptor->base_addr, descriptor->element_size);

    for (int i = 0; i < descriptor->rank; i++)
        add_dimension(&section,
                      descriptor->dimensions[i].upper_bound -
                          descriptor->dimensions[i].lower_bound + 1,
                      descriptor->dimensions[i].stride * descriptor->span);
    return section;
}

struct section section_of_c_descriptor(const CFI_cdesc_t *descriptor)
{
    struct section section = one_element(descriptor->base_addr, descriptor->elem_len);

    for (int i = 0; i < descriptor->rank; i++)
        add_dimension(&section, descriptor->dim[i].extent, descriptor->dim[i].sm);
    return section;
}

EXPORTED void mpi_sizeof_f08_(const struct descriptor *x, int *size, int *ierror)
{
    *size = (int)x->element_size;
    give_code(ierror, MPI_SUCCESS);
}

ALIAS(mpi_sizeof_f08_, profiled_sizeof, "pmpi_sizeof_f08_");

/* The datatype that a buffer's datatype becomes when its bytes are those of a section with gaps. */
#include "binding/bridge.h"
#include "fortran/sections.h"

#include <stdlib.h>
#include <sys/param.h>

struct overlay {
    struct section section; /* its level 0 counts units, not bytes */

    /* One step of each level: as a datatype whose extent is the stride, and in packed bytes. The
     * last size is the whole section's. */
    MPI_Datatype steps[CFI_MAX_RANK + 1];
    ptrdiff_t sizes[CFI_MAX_RANK + 2];
    int step_count;

    /* The members of the struct that it will be. Without the arrays they are only counted. */
    MPI_Count count;
    MPI_Count *lengths;
    MPI_Count *displacements;
    MPI_Datatype *types;
};

/* The named type itself, unless a gap would cut one in two. */
static MPI_Datatype unit_of(MPI_Datatype basic, const struct section *section,
                            const struct byte_run *runs, size_t run_count, int *size)
{
    PMPI_Type_size(basic, size);

    bool fits = section->levels[0].extent % *size == 0;
    for (size_t i = 0; i < run_count; i++)
        fits = fits && runs[i].offset % *size == 0 && runs[i].size % *size == 0;

    *size = fits ? *size : 1;
    return fits ? basic : MPI_BYTE;
}

static int make_steps(struct overlay *overlay, MPI_Datatype unit, int unit_size)
{
    struct level *levels = overlay->section.levels;
    int code = MPI_SUCCESS;

    levels[0] = (struct level){levels[0].extent / unit_size, unit_size};
    overlay->sizes[0] = unit_size;
    for (int level = 0; level < overlay->section.level_count; level++)
        overlay->sizes[level + 1] = overlay->sizes[level] * levels[level].extent;

    overlay->steps[overlay->step_count++] = unit;
    for (int level = 1; level < overlay->section.level_count && !code; level++) {
        MPI_Datatype row;

        code = PMPI_Type_contiguous_c(levels[level - 1].extent, overlay->steps[level - 1], &row);
        if (code)
            break;

        code = PMPI_Type_create_resized(row, 0, levels[level].stride, &overlay->steps[level]);
        overlay->step_count += !code;
        PMPI_Type_free(&row);
    }
    return code;
}

static ptrdiff_t displacement_of(const struct overlay *overlay, ptrdiff_t offset)
{
    ptrdiff_t displacement = 0;

    for (int level = 0; level < overlay->section.level_count; level++)
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a section with gaps is not empty */
        displacement += offset % overlay->sizes[level + 1] / overlay->sizes[level] *
                        overlay->section.levels[level].stride;
    return displacement;
}

/* Covers the run with the largest steps that fit, so with at most two members a level. */
static void add_run(struct overlay *overlay, struct byte_run run)
{
    const ptrdiff_t *sizes = overlay->sizes;

    while (run.size > 0) {
        int level = overlay->section.level_count - 1;

        while (run.offset % sizes[level] != 0 || sizes[level] > run.size)
            level--;

        ptrdiff_t length =
            MIN(run.size, sizes[level + 1] - run.offset % sizes[level + 1]) / sizes[level];
        if (overlay->types) {
            overlay->lengths[overlay->count] = length;
            overlay->displacements[overlay->count] = displacement_of(overlay, run.offset);
            overlay->types[overlay->count] = overlay->steps[level];
        }

        overlay->count++;
        run.offset += length * sizes[level];
        run.size -= length * sizes[level];
    }
}

static void add_runs(struct overlay *overlay, const struct byte_run *runs, size_t run_count)
{
    overlay->count = 0;
    for (size_t i = 0; i < run_count; i++)
        add_run(overlay, runs[i]);
}

static void make_struct(struct sections *sections, struct overlay *overlay,
                        const struct byte_run *runs, size_t run_count, MPI_Datatype *type)
{
    add_runs(overlay, runs, run_count);
    overlay->lengths = calloc((size_t)overlay->count, 2 * sizeof(MPI_Count) + sizeof(MPI_Datatype));
    if (!overlay->lengths) {
        sections_fail(sections, MPI_ERR_NO_MEM, "out of memory to describe an array section");
        return;
    }

    overlay->displacements = overlay->lengths + overlay->count;
    overlay->types = (MPI_Datatype *)(overlay->displacements + overlay->count);
    add_runs(overlay, runs, run_count);
    sections->code = PMPI_Type_create_struct_c(overlay->count, overlay->lengths,
                                               overlay->displacements, overlay->types, type);
    free(overlay->lengths);
}

static bool lie_within(const struct byte_run *runs, size_t run_count, ptrdiff_t size)
{
    for (size_t i = 0; i < run_count; i++)
        if (runs[i].offset < 0 || runs[i].size > size - runs[i].offset)
            return false;
    return true;
}

/* Whether each is whole steps of one level, and all of them lie in one turn of it. */
static bool are_alike(const struct overlay *overlay, int partitions, ptrdiff_t size)
{
    for (int level = 0; level < overlay->section.level_count; level++)
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): likewise */
        if (size % overlay->sizes[level] == 0 && size <= overlay->sizes[level + 1] / partitions)
            return true;
    return false;
}

/* Gives the extent of the new type: the distance between partitions. */
static ptrdiff_t check_fit(struct sections *sections, const struct overlay *overlay,
                           const struct byte_run *runs, size_t run_count, int partitions,
                           ptrdiff_t partition_size)
{
    if (!lie_within(runs, run_count, overlay->sizes[overlay->section.level_count]))
        sections_fail(sections, MPI_ERR_BUFFER,
                      "count and datatype describe more than the array section holds");
    else if (partitions > 1 && !(lie_within(runs, run_count, partition_size) &&
                                 are_alike(overlay, partitions, partition_size)))
        sections_fail(sections, MPI_ERR_BUFFER,
                      "the partitions would have different shapes in the array section");
    return sections->code || partitions <= 1 ? 0 : displacement_of(overlay, partition_size);
}

static void lay_over(struct sections *sections, struct overlay *overlay, int partitions,
                     MPI_Count count, const struct byte_run *runs, size_t run_count, int *datatype)
{
    MPI_Datatype *made = &sections->overlays[sections->overlay_count];
    MPI_Datatype members = MPI_DATATYPE_NULL;
    MPI_Aint extent;

    PMPI_Type_get_extent(PMPI_Type_fromint(*datatype), &(MPI_Aint){0}, &extent);
    extent = check_fit(sections, overlay, runs, run_count, partitions, count * extent);
    if (!sections->code)
        make_struct(sections, overlay, runs, run_count, &members);
    if (sections->code)
        return;

    sections->code = PMPI_Type_create_resized(members, 0, extent, made);
    PMPI_Type_free(&members);
    if (!sections->code) {
        sections->overlay_count++;
        sections->code = PMPI_Type_commit(made);
        *datatype = PMPI_Type_toint(*made);
    }
}

MPI_Count section_overlay(struct sections *sections, struct section section, int partitions,
                          MPI_Count count, int *datatype)
{
    struct overlay overlay = {.section = section};
    struct byte_run *runs = NULL;
    size_t run_count = 0;
    native_handle basic;
    int unit_size;

    /* The call itself says best what is wrong with a count or a datatype. */
    if (section.level_count > 1 && !sections->code &&
        keel_bridge()->list_runs(*datatype, count, &runs, &run_count, &basic) == MPI_ERR_NO_MEM)
        sections_fail(sections, MPI_ERR_NO_MEM, "out of memory to describe an array section");

    if (runs && run_count > 0) {
        MPI_Datatype unit = unit_of((MPI_Datatype)basic, &section, runs, run_count, &unit_size);

        sections->code = make_steps(&overlay, unit, unit_size);
        if (!sections->code)
            lay_over(sections, &overlay, partitions, count, runs, run_count, datatype);
        count = 1;
    }

    for (int level = 1; level < overlay.step_count; level++)
        PMPI_Type_free(&overlay.steps[level]);
    free(runs);
    return count;
}

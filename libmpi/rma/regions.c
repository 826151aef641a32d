/* The memory that is attached to a dynamic window. */
#include "api/checks.h"
#include "procedures.h"
#include "rma/window.h"

#include <search.h>
#include <stdlib.h>

struct region {
    uintptr_t start;
    uintptr_t end;
};

/* Regions that overlap are equal, and so are ones that start alike, even if one is empty. */
static int compare(const void *left, const void *right)
{
    const struct region *one = left;
    const struct region *other = right;

    if (one->start == other->start)
        return 0;
    return one->end <= other->start ? -1 : other->end <= one->start;
}

static struct region *region_at(const struct win *win, uintptr_t address)
{
    struct region **found = tfind(&(struct region){address, address + 1}, &win->regions, compare);

    return found ? *found : NULL;
}

/* An access may run on from one region into the next. */
bool window_has_region(const struct win *win, uintptr_t start, uintptr_t end)
{
    const struct region *region;

    while (start < end && (region = region_at(win, start)) && region->end > start)
        start = region->end;
    return start >= end;
}

void window_forget_regions(struct win *win)
{
    tdestroy(win->regions, free);
}

static int check_dynamic(const struct win *win)
{
    if (win->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return fail(MPI_ERR_RMA_FLAVOR, "win was not made by MPI_Win_create_dynamic");
    return MPI_SUCCESS;
}

int mpi_win_attach(struct win *win, void *base, MPI_Aint size)
{
    int code = check_dynamic(win);

    if (code || (code = check_not_negative(MPI_ERR_SIZE, "size", size)))
        return code;

    struct region *region = malloc(sizeof *region);
    if (!region)
        return fail_no_memory();

    *region = (struct region){(uintptr_t)base, (uintptr_t)base + (uintptr_t)size};
    struct region **place = tsearch(region, &win->regions, compare);
    if (place && *place == region)
        return MPI_SUCCESS;

    free(region);
    return place ? fail(MPI_ERR_RMA_ATTACH, "base is %p, which overlaps attached memory", base)
                 : fail_no_memory();
}

int mpi_win_detach(struct win *win, const void *base)
{
    struct region *region = region_at(win, (uintptr_t)base);
    int code = check_dynamic(win);

    if (code)
        return code;
    if (!region || region->start != (uintptr_t)base)
        return fail(MPI_ERR_BASE, "base is %p, which has not been attached", base);

    tdelete(region, &win->regions, compare);
    free(region);
    return MPI_SUCCESS;
}

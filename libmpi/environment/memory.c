/* MPI_Alloc_mem. */
#include "api/checks.h"
#include "engine/segment.h"
#include "procedures.h"

#include <stdlib.h>

/* Messages smaller than this go through the transport's buffers anyway. */
#define SHAREABLE_FROM ((MPI_Aint)64 << 10)

int mpi_alloc_mem(MPI_Aint size, struct info *info, void *baseptr)
{
    (void)info;
    if (size < 0)
        return check_natural("size", size);
    if (!baseptr)
        return check_pointer("baseptr", NULL);

    void *memory = size >= SHAREABLE_FROM ? segment_allocate((size_t)size) : NULL;
    if (!memory && posix_memalign(&memory, KEEL_CACHE_LINE, (size_t)size) != 0)
        return fail(MPI_ERR_NO_MEM, "size is %jd, which is more than can be had", (intmax_t)size);

    memcpy(baseptr, &memory, sizeof memory);
    return MPI_SUCCESS;
}

int mpi_free_mem(void *base)
{
    if (!segment_free(base))
        free(base);
    return MPI_SUCCESS;
}

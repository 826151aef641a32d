#include "environment/memory.h"

#include "api/checks.h"
#include "engine/segment.h"
#include "procedures.h"

#include <search.h>
#include <stdlib.h>
#include <unistd.h>

/* Messages smaller than this go through the transport's buffers anyway. */
#define WORTH_SHARING ((MPI_Aint)64 << 10)

/* A tree of what MPI_Alloc_mem has given out. */
static void *users_blocks;

static size_t alignment_in(const struct info *hints)
{
    const char *hint = info_get(hints, "mpi_minimum_memory_alignment");
    size_t wanted = hint ? strtoul(hint, NULL, 10) : 0;

    return wanted > KEEL_CACHE_LINE && (wanted & (wanted - 1)) == 0 ? wanted : KEEL_CACHE_LINE;
}

int memory_allocate(MPI_Aint size, MPI_Aint shareable_from, const struct info *hints, void **memory)
{
    size_t alignment = alignment_in(hints);
    bool is_shared = size >= shareable_from && alignment <= (size_t)sysconf(_SC_PAGESIZE);

    *memory = is_shared ? segment_allocate((size_t)size) : NULL;
    if (!*memory && posix_memalign(memory, alignment, (size_t)size) != 0)
        return fail(MPI_ERR_NO_MEM, "size is %jd, which is more than can be had", (intmax_t)size);
    return MPI_SUCCESS;
}

void memory_free(void *memory)
{
    if (!segment_free(memory))
        free(memory);
}

static int compare_addresses(const void *one, const void *other)
{
    return ((uintptr_t)one > (uintptr_t)other) - ((uintptr_t)one < (uintptr_t)other);
}

int mpi_alloc_mem(MPI_Aint size, struct info *info, void *baseptr)
{
    void **memory = baseptr;
    int code = check_natural("size", size);

    if (!code)
        code = check_pointer("baseptr", baseptr);
    if (!code)
        code = memory_allocate(size, WORTH_SHARING, info, memory);
    if (code || tsearch(*memory, &users_blocks, compare_addresses))
        return code;

    memory_free(*memory);
    return fail_no_memory();
}

int mpi_free_mem(void *base)
{
    if (!tdelete(base, &users_blocks, compare_addresses) && base)
        return fail(MPI_ERR_BASE, "base is %p, which has been freed or is not from MPI_Alloc_mem",
                    base);

    memory_free(base);
    return MPI_SUCCESS;
}

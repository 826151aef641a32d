#include "binding/scratch.h"

#include <stdlib.h>

void *scratch_from_heap(struct scratch *scratch, size_t size)
{
    void **block = size < SIZE_MAX / 2 ? malloc(sizeof *block + size) : NULL;

    if (!block) {
        scratch->failed = true;
        return NULL;
    }

    *block = scratch->blocks;
    scratch->blocks = block;
    return block + 1;
}

void scratch_free_heap(struct scratch *scratch)
{
    while (scratch->blocks) {
        void **block = scratch->blocks;

        scratch->blocks = *block;
        free(block);
    }
}

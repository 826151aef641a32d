/* Which bytes of a buffer have been filled: a bit for each. */
#ifndef KEEL_IO_COVERAGE_H
#define KEEL_IO_COVERAGE_H

#include "io/disk.h"
#include "rma/spans.h"

struct coverage {
    size_t size;
    uint64_t *bits;
    uint64_t *scratch; /* as long as `bits` */
};

/* The length of each of the two arrays. */
static inline size_t coverage_words(size_t size)
{
    return size / 64 + 2;
}

void coverage_clear(struct coverage *coverage);

/* The span ascends. */
void coverage_add(struct coverage *coverage, const struct span *span);

/* The first run of filled bytes from `start` on. It is empty if there is none. */
struct range coverage_next(const struct coverage *coverage, MPI_Offset start);

#endif

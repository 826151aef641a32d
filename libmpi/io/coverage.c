#include "io/coverage.h"

#include <sys/param.h>

#define ALL (~UINT64_C(0))

void coverage_clear(struct coverage *coverage)
{
    memset(coverage->bits, 0, coverage_words(coverage->size) * sizeof *coverage->bits);
}

static void set_run(uint64_t *bits, size_t start, size_t size)
{
    size_t first = start / 64;
    size_t last = (start + size - 1) / 64;
    uint64_t head = ALL << start % 64;
    uint64_t tail = ALL >> (63 - (start + size - 1) % 64);

    if (first == last) {
        bits[first] |= head & tail;
        return;
    }

    bits[first] |= head;
    memset(bits + first + 1, 0xff, (last - first - 1) * sizeof *bits);
    bits[last] |= tail;
}

static void set_runs(uint64_t *bits, size_t start, const struct span *span, size_t count)
{
    for (size_t i = 0; i < count; i++)
        set_run(bits, start + i * (size_t)span->stride, span->size);
}

/* A multiple of 64 runs takes a whole number of words, so the next as many repeat its pattern. */
static size_t set_periods(struct coverage *coverage, const struct span *span)
{
    size_t stride = (size_t)span->stride;
    size_t periods = span->count / 64;
    uint64_t *restrict bits = coverage->bits + span->start / 64;
    uint64_t *restrict pattern = coverage->scratch;

    if (periods < 3)
        return 0;

    memset(pattern, 0, (stride + 1) * sizeof *pattern);
    set_runs(pattern, (size_t)span->start % 64, span, 64);

    /* The last period is left to the caller, since the gap that ends it may leave the buffer. */
    for (size_t period = 1; period < periods; period++, bits += stride)
        for (size_t word = 0; word <= stride; word++)
            bits[word] |= pattern[word];
    return (periods - 1) * 64;
}

void coverage_add(struct coverage *coverage, const struct span *span)
{
    size_t done = set_periods(coverage, span);

    set_runs(coverage->bits, (size_t)span->start + done * (size_t)span->stride, span,
             span->count - done);
}

/* The first bit from `start` on that differs from those of `usual`, or else the size. */
static size_t find_other(const struct coverage *coverage, size_t start, uint64_t usual)
{
    size_t word = start / 64;
    uint64_t others = (coverage->bits[word] ^ usual) & ALL << start % 64;

    while (!others && word < coverage->size / 64)
        others = coverage->bits[++word] ^ usual;
    return others ? MIN(word * 64 + (size_t)__builtin_ctzll(others), coverage->size)
                  : coverage->size;
}

struct range coverage_next(const struct coverage *coverage, MPI_Offset start)
{
    size_t first = find_other(coverage, (size_t)start, 0);

    return (struct range){(MPI_Offset)first, (MPI_Offset)find_other(coverage, first, ALL)};
}

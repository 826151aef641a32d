#include "algorithms.h"

#include <keel/tree.h>

/* Gives a subtree's result: an operand itself, or `to`, which is written last of all. */
static const char *combine_chunk(const struct keel_call *call, char *to,
                                 const struct source *sources, int count, size_t offset,
                                 size_t size)
{
    if (count == 1)
        return sources->operand + offset;

    _Alignas(KEEL_CACHE_LINE) char room[2][UNIT_LIMIT];
    int split = keel_tree_split(count);
    const char *left = combine_chunk(call, room[0], sources, split, offset, size);
    const char *right = combine_chunk(call, room[1], sources + split, count - split, offset, size);

    keel_combine(call, to, left, right, size);
    return to;
}

/* In chunks, so that the partial results stay in the nearest cache. */
void combine_many(const struct keel_call *call, char *to, const struct source *sources, int count,
                  size_t size)
{
    size_t unit = call->reduction->unit;
    size_t chunk = unit <= UNIT_LIMIT / 2 ? UNIT_LIMIT / 2 / unit * unit : unit;

    for (size_t offset = 0; offset < size; offset += chunk)
        combine_chunk(call, to + offset, sources, count, offset, least(chunk, size - offset));
}

/* Describes the user's buffers to a collective, and checks what the entry points could not. */
#ifndef KEEL_COLL_BLOCKS_H
#define KEEL_COLL_BLOCKS_H

#include "coll/collective.h"

/* One block of `count` elements. Empty if the type is NULL, as one that does not count is. */
static inline struct keel_blocks single_block(struct collective *collective, const void *buffer,
                                              MPI_Count count, struct datatype *type)
{
    if (!type)
        return (struct keel_blocks){0};
    if (unlikely(!type->contiguous))
        collective_hold(collective, type);
    return keel_one_block(data_for_plugin(data_of(buffer, count, type)));
}

/* Likewise, one after another. */
static inline struct keel_blocks regular_blocks(struct collective *collective, const void *buffer,
                                                MPI_Count count, struct datatype *type)
{
    struct keel_blocks blocks = single_block(collective, buffer, count, type);

    if (type)
        blocks.stride = (ptrdiff_t)((size_t)count * (size_t)type->extent);
    return blocks;
}

/* The buffer of a v or a w form. The arrays stay the user's. */
struct irregular {
    bool is_sent; /* which names the parameters */
    int length;
    const void *buffer;
    struct numbers counts;
    struct numbers displacements;

    /* One type, whose extent is the unit of displacement; or one each, and bytes. */
    struct datatype *type;
    const MPI_Datatype *types;
};

struct keel_blocks irregular_blocks(struct collective *collective, const struct irregular *buffer);

/* Checks an entry of an array of counts. */
int check_count_at(const char *name, int index, MPI_Count count);

/* The description of a call whose input is its output too. */
COLD int fail_aliased(void);

#endif

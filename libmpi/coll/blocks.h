/* Describes the user's buffers to a collective, and checks what the entry points could not.
 *
 * The blocks are empty to begin with, and stay so if the type is NULL, as one that does not count
 * is. They are filled in place, since copying a struct that has just been written stalls. */
#ifndef KEEL_COLL_BLOCKS_H
#define KEEL_COLL_BLOCKS_H

#include "coll/collective.h"

static inline void set_data(struct keel_data *to, struct data data)
{
    to->base = data.base;
    to->size = data.size;
    to->type = (struct keel_type *)data.type;
}

/* One block of `count` elements. */
static inline void describe_block(struct collective *collective, struct keel_blocks *blocks,
                                  const void *buffer, MPI_Count count, struct datatype *type)
{
    if (!type)
        return;

    set_data(&blocks->first, data_of(buffer, count, type));
    if (unlikely(blocks->first.type))
        collective_hold(collective, type);
}

/* Likewise, one after another. */
static inline void describe_regular(struct collective *collective, struct keel_blocks *blocks,
                                    const void *buffer, MPI_Count count, struct datatype *type)
{
    describe_block(collective, blocks, buffer, count, type);
    if (type)
        blocks->stride = (ptrdiff_t)((size_t)count * (size_t)type->extent);
}

/* The buffer of a v or a w form. */
struct irregular {
    const void *buffer;
    struct numbers counts;
    struct numbers displacements;

    /* One type, whose extent is the unit of displacement; or one each, and bytes. */
    struct datatype *type;
    const MPI_Datatype *types;
};

/* `blocks` is one of the call's two buffers. The user's arrays are not needed afterwards. */
void describe_irregular(struct collective *collective, struct keel_blocks *blocks, int length,
                        const struct irregular *irregular);

/* Checks an entry of an array of counts. */
int check_count_at(const char *name, int index, MPI_Count count);

/* Describes a call whose input is its output too, and gives the error class. */
COLD int fail_aliased(void);

#endif

#include "coll/blocks.h"

#include "api/checks.h"

struct layout {
    struct numbers counts;
    struct numbers displacements;
    struct datatype *type;
    struct datatype *types[]; /* if there is no one type; NULL for an empty block */
};

static struct keel_data find_block(const struct keel_blocks *blocks, int index)
{
    const struct layout *layout = blocks->layout;
    struct datatype *type = layout->type ? layout->type : layout->types[index];
    uintptr_t offset = (uintptr_t)number_at(layout->displacements, index);

    if (!type)
        return keel_bytes(NULL, 0);
    if (layout->type)
        offset *= (uintptr_t)type->extent;

    return data_for_plugin(data_of((char *)((uintptr_t)blocks->first.base + offset),
                                   number_at(layout->counts, index), type));
}

int check_count_at(const char *name, int index, MPI_Count count)
{
    if (unlikely(count < 0))
        return fail(MPI_ERR_COUNT, "%s[%d] is %" PRId64 ", but must not be negative", name, index,
                    count);
    return MPI_SUCCESS;
}

int fail_aliased(void)
{
    return fail(MPI_ERR_BUFFER, "sendbuf and recvbuf are the same memory; use MPI_IN_PLACE");
}

static COLD int fail_type_at(const struct irregular *buffer, int index, const struct datatype *type)
{
    char name[32];

    snprintf(name, sizeof name, "%s[%d]", buffer->is_sent ? "sendtypes" : "recvtypes", index);
    return type ? check_committed(name, type)
                : fail_handle(name, &datatype_class, buffer->types[index]);
}

static int check_arrays(const struct irregular *buffer)
{
    if (buffer->length == 0 ||
        (buffer->counts.values && buffer->displacements.values && (buffer->type || buffer->types)))
        return MPI_SUCCESS;
    return fail(MPI_ERR_ARG, "an array that describes %s is NULL",
                buffer->is_sent ? "sendbuf" : "recvbuf");
}

/* Programs give any type at all with a count of 0. */
static int add_block(struct collective *collective, const struct irregular *buffer,
                     struct layout *layout, int index)
{
    MPI_Count count = number_at(buffer->counts, index);
    struct datatype *type = buffer->type;

    if (!type) {
        type = layout->types[index] = count > 0 ? datatype_of(buffer->types[index]) : NULL;
        if (count > 0 && (!type || !type->committed))
            return fail_type_at(buffer, index, type);
        if (type)
            collective_hold(collective, type);
    }

    if (count <= 0)
        return check_count_at(buffer->is_sent ? "sendcounts" : "recvcounts", index, count);

    /* With MPI_BOTTOM, the displacement may be the address. */
    if (!buffer->buffer && number_at(buffer->displacements, index) != 0)
        return MPI_SUCCESS;
    return check_buffer(buffer->is_sent ? "sendbuf" : "recvbuf", buffer->buffer, count, type);
}

struct keel_blocks irregular_blocks(struct collective *collective, const struct irregular *buffer)
{
    size_t types = buffer->type ? 0 : (size_t)buffer->length;
    struct layout *layout =
        collective_allocate(collective, sizeof *layout + types * sizeof(struct datatype *));

    if (!layout || !collective_check(collective, check_arrays(buffer)))
        return (struct keel_blocks){0};

    *layout = (struct layout){buffer->counts, buffer->displacements, buffer->type};
    if (buffer->type)
        collective_hold(collective, buffer->type);
    for (int index = 0; index < buffer->length && !collective->error; index++)
        collective_check(collective, add_block(collective, buffer, layout, index));

    if (collective->error)
        return (struct keel_blocks){0};
    return (struct keel_blocks){keel_bytes(buffer->buffer, 0), 0, find_block, layout};
}

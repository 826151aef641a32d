#include "coll/blocks.h"

#include "api/checks.h"

struct names {
    const char *buffer;
    const char *counts;
    const char *types;
};

static const struct names send_names = {"sendbuf", "sendcounts", "sendtypes"};
static const struct names receive_names = {"recvbuf", "recvcounts", "recvtypes"};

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

static COLD int fail_type_at(const char *array, int index, MPI_Datatype handle)
{
    const struct datatype *type = datatype_of(handle);
    char name[32];

    snprintf(name, sizeof name, "%s[%d]", array, index);
    return type ? check_committed(name, type) : fail_handle(name, &datatype_class, handle);
}

static bool has_arrays(const struct irregular *irregular)
{
    return irregular->counts.values && irregular->displacements.values &&
           (irregular->type || irregular->types);
}

/* Programs give any type at all with a count of 0. */
static int find_block(struct collective *collective, const struct irregular *irregular,
                      const struct names *names, int index, struct keel_data *block)
{
    MPI_Count count = number_at(irregular->counts, index);
    uintptr_t offset = (uintptr_t)number_at(irregular->displacements, index);
    struct datatype *type = irregular->type;

    if (count <= 0) {
        *block = keel_bytes(NULL, 0);
        return check_count_at(names->counts, index, count);
    }

    if (type)
        offset *= (uintptr_t)type->extent;
    else if (!(type = datatype_of(irregular->types[index])) || !type->committed)
        return fail_type_at(names->types, index, irregular->types[index]);

    const char *address = (const char *)((uintptr_t)irregular->buffer + offset);

    set_data(block, data_of(address, count, type));
    if (unlikely(block->type))
        collective_hold(collective, type);

    /* With MPI_BOTTOM, the displacement may be the address. */
    return check_buffer(names->buffer, irregular->buffer ? irregular->buffer : address, count,
                        type);
}

void describe_irregular(struct collective *collective, struct keel_blocks *blocks, int length,
                        const struct irregular *irregular)
{
    struct keel_call *call = call_of(collective);
    const struct names *names = blocks == &call->send ? &send_names : &receive_names;
    struct keel_data *list = collective_allocate(collective, (size_t)length * sizeof *list);

    if (!list)
        return;
    if (length > 0 && unlikely(!has_arrays(irregular)))
        collective->error = fail(MPI_ERR_ARG, "an array that describes %s is NULL", names->buffer);

    for (int index = 0; index < length && !collective->error; index++)
        collective_check(collective, find_block(collective, irregular, names, index, &list[index]));

    call->irregular = true;
    blocks->list = collective->error ? NULL : list;
}

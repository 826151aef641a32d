/* Users' operations. They know elements as a datatype lays them out, not packed. */
#include "engine/lock.h"
#include "error/error.h"
#include "op/op.h"
#include "procedures.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

/* Elements that must be moved before a user's function sees them go in batches of about this. */
#define BATCH_BYTES 8192

/* An element keeps its place within a span of this size, so that its members stay aligned. */
#define ALIGNMENT _Alignof(max_align_t)

static int create(any_function *function, bool is_large, bool commutes, struct op **op)
{
    *op = malloc(sizeof **op);
    if (!*op)
        return fail_no_memory();

    **op = (struct op){
        .object = NEW_OBJECT(&op_class),
        .commutes = commutes,
        .callback = {.function = function, .is_large = is_large},
        .adapters = &c_adapters,
    };
    return MPI_SUCCESS;
}

int mpi_op_create(MPI_User_function *user_fn, int commute, struct op **op)
{
    return create((any_function *)user_fn, false, commute, op);
}

int mpi_op_create_c(MPI_User_function_c *user_fn, int commute, struct op **op)
{
    return create((any_function *)user_fn, true, commute, op);
}

int mpi_op_free(struct op *op)
{
    if (!op->callback.function)
        return fail(MPI_ERR_OP, "op is %s, which is predefined and cannot be freed", op->name);
    return MPI_SUCCESS;
}

int mpi_op_commutative(struct op *op, int *commute)
{
    *commute = op->commutes;
    return MPI_SUCCESS;
}

/* Integer arithmetic, since a buffer may be MPI_BOTTOM. */
static char *displaced(const void *base, MPI_Aint bytes)
{
    return (char *)((uintptr_t)base + (uintptr_t)bytes);
}

void op_call_user(const struct op *op, struct datatype *type, const void *in, void *inout,
                  MPI_Count count)
{
    /* The user may have freed the datatype's handle since the call began. */
    bool published = object_publish(object_retain(type)) == MPI_SUCCESS;
    native_handle handle = (native_handle)object_handle(type);
    struct op copy = *op;
    MPI_Aint extent = type->extent;

    unlock();
    for (MPI_Count done = 0, part; done < count; done += part) {
        part = MIN(count - done, copy.callback.is_large ? INT64_MAX : INT_MAX);
        copy.adapters->combine(copy.callback, displaced(in, done * extent),
                               displaced(inout, done * extent), part, handle);
    }
    lock();

    if (published)
        object_withdraw(type);
}

static MPI_Count batch_of(const struct datatype *type)
{
    MPI_Aint distance = labs(type->extent);

    return distance == 0 || distance > BATCH_BYTES ? 1 : BATCH_BYTES / distance;
}

/* Functions copy whole structs, so there is room for the bounds as well as for the data. */
static MPI_Aint lowest_byte(const struct datatype *type)
{
    MPI_Aint lowest = type->true_lower_bound + MIN(0, (batch_of(type) - 1) * type->extent);

    return (lowest - MIN(labs(type->extent), BATCH_BYTES)) & -(MPI_Aint)ALIGNMENT;
}

static size_t batch_span(const struct datatype *type)
{
    MPI_Aint end = type->true_lower_bound + type->true_extent +
                   MAX(0, (batch_of(type) - 1) * type->extent) +
                   MIN(labs(type->extent), BATCH_BYTES);

    return roundup((size_t)(end - lowest_byte(type)), ALIGNMENT);
}

size_t reduction_workspace_size(const struct reduction *reduction)
{
    return 2 * batch_span(reduction->type);
}

static void combine_in_workspace(const struct reduction *reduction, char *to, const char *left,
                                 const char *right, size_t size)
{
    struct datatype *type = reduction->type;
    char *in = displaced(reduction->workspace, -lowest_byte(type));
    char *inout = displaced(in, (MPI_Aint)batch_span(type));

    for (size_t done = 0; done < size;) {
        MPI_Count count = MIN(batch_of(type), (MPI_Count)(size - done) / type->size);
        struct data in_data = data_of(in, count, type);
        struct data inout_data = data_of(inout, count, type);

        data_unpack(&in_data, 0, left + done, in_data.size);
        data_unpack(&inout_data, 0, right + done, in_data.size);
        op_call_user(reduction->op, type, in, inout, count);
        data_pack(&inout_data, 0, to + done, in_data.size);
        done += in_data.size;
    }
}

void op_combine_by_user(void *to, const void *left, const void *right, size_t size,
                        const struct keel_reduction *packed)
{
    const struct reduction *reduction = container_of(packed, struct reduction, packed);
    struct datatype *type = reduction->type;

    if (size == 0)
        return;
    if (!type->contiguous || to == left) {
        combine_in_workspace(reduction, to, left, right, size);
        return;
    }

    if (to != right)
        memcpy(to, right, size);
    op_call_user(reduction->op, type, displaced(left, -type->true_lower_bound),
                 displaced(to, -type->true_lower_bound), (MPI_Count)size / type->size);
}

/* Applying any operation that a reduction allows. */
#include "error/error.h"
#include "op/op.h"
#include "procedures.h"

#include <sys/param.h>

int reduction_of(struct reduction *reduction, struct op *op, struct datatype *type)
{
    if (likely(op->families))
        return reduction_of_predefined(&reduction->packed, op, type);
    if (!op->callback.function)
        return fail(MPI_ERR_OP, "op is %s, which is only for one-sided operations", op->name);

    *reduction = (struct reduction){
        .packed = {op_combine_by_user, (size_t)MAX(type->size, 1), op->commutes},
        .op = op,
        .type = type,
    };
    return MPI_SUCCESS;
}

static void combine_with_gaps(const struct keel_reduction *reduction, const struct data *in,
                              const struct data *inout)
{
    char left[4096];
    char right[sizeof left];
    size_t most = sizeof left - sizeof left % reduction->unit;

    for (size_t done = 0; done < in->size; done += most) {
        size_t size = MIN(most, in->size - done);

        data_pack(in, done, left, size);
        data_pack(inout, done, right, size);
        reduction->combine(right, left, right, size, reduction);
        data_unpack(inout, done, right, size);
    }
}

int mpi_reduce_local(const void *inbuf, void *inoutbuf, MPI_Count count, struct datatype *datatype,
                     struct op *op)
{
    struct data in = data_of(inbuf, count, datatype);
    struct data inout = data_of(inoutbuf, count, datatype);
    struct reduction reduction;
    int code = reduction_of(&reduction, op, datatype);

    if (code || in.size == 0)
        return code;
    if (inbuf == inoutbuf)
        return fail(MPI_ERR_BUFFER, "inbuf and inoutbuf are the same");

    if (op->callback.function)
        op_call_user(op, datatype, inbuf, inoutbuf, count);
    else if (in.type)
        combine_with_gaps(&reduction.packed, &in, &inout);
    else
        reduction.packed.combine(inout.base, in.base, inout.base, in.size, &reduction.packed);
    return MPI_SUCCESS;
}

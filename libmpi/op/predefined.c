/* The predefined operations, and the types that each allows. */
#include "error/error.h"
#include "op/op.h"

#include <limits.h>
#include <stdlib.h>

/* The standard's groups of types. It keeps the logical operations to C's own integers, but programs
 * use them on any. */
enum family {
    INTEGER = 1 << 0,
    FLOATING = 1 << 1,
    LOGICAL = 1 << 2,
    COMPLEX = 1 << 3,
    BYTE = 1 << 4,
    PAIR = 1 << 5,
};

#define OP_PLACE(handle) ((intptr_t)(handle) - (intptr_t)MPI_OP_NULL)
#define TYPE_PLACE(handle) ((intptr_t)(handle) - (intptr_t)MPI_DATATYPE_NULL)

#define OP(handle, which, allowed)                                                                 \
    [OP_PLACE(handle)] =                                                                           \
        &(struct op){PREDEFINED_OBJECT(&op_class, (intptr_t)(handle)), .commutes = (allowed) != 0, \
                     .name = #handle, .operation = (which), .families = (allowed)}                 \
             .object

static struct object *predefined[] = {
    OP(MPI_SUM, OPERATION_SUM, INTEGER | FLOATING | COMPLEX),
    OP(MPI_PROD, OPERATION_PROD, INTEGER | FLOATING | COMPLEX),
    OP(MPI_MIN, OPERATION_MIN, INTEGER | FLOATING),
    OP(MPI_MAX, OPERATION_MAX, INTEGER | FLOATING),
    OP(MPI_BAND, OPERATION_BAND, INTEGER | BYTE),
    OP(MPI_BOR, OPERATION_BOR, INTEGER | BYTE),
    OP(MPI_BXOR, OPERATION_BXOR, INTEGER | BYTE),
    OP(MPI_LAND, OPERATION_LAND, INTEGER | LOGICAL),
    OP(MPI_LOR, OPERATION_LOR, INTEGER | LOGICAL),
    OP(MPI_LXOR, OPERATION_LXOR, INTEGER | LOGICAL),
    OP(MPI_MINLOC, OPERATION_MINLOC, PAIR),
    OP(MPI_MAXLOC, OPERATION_MAXLOC, PAIR),
    OP(MPI_REPLACE, OPERATIONS, 0),
    OP(MPI_NO_OP, OPERATIONS, 0),
};

static void destroy(struct object *object)
{
    free(object);
}

struct object_class op_class = {
    .predefined = predefined,
    .predefined_count = LENGTH_OF(predefined),
    .null_handle = MPI_OP_NULL,
    .noun = "operation",
    .null_name = "MPI_OP_NULL",
    .error = MPI_ERR_OP,
    .destroy = destroy,
};

#define SIGNED(type) (sizeof(type) == 8 ? ELEMENT_I64 : ELEMENT_I32)
#define UNSIGNED(type) (sizeof(type) == 8 ? ELEMENT_U64 : ELEMENT_U32)

static const struct {
    unsigned char family;
    unsigned char element;
} types[256] = {
    /* The standard leaves the character types out, but programs rely on them. */
    [TYPE_PLACE(MPI_CHAR)] = {INTEGER, CHAR_MIN < 0 ? ELEMENT_I8 : ELEMENT_U8},
    [TYPE_PLACE(MPI_CHARACTER)] = {INTEGER, ELEMENT_U8},

    [TYPE_PLACE(MPI_SIGNED_CHAR)] = {INTEGER, ELEMENT_I8},
    [TYPE_PLACE(MPI_UNSIGNED_CHAR)] = {INTEGER, ELEMENT_U8},
    [TYPE_PLACE(MPI_SHORT)] = {INTEGER, ELEMENT_I16},
    [TYPE_PLACE(MPI_UNSIGNED_SHORT)] = {INTEGER, ELEMENT_U16},
    [TYPE_PLACE(MPI_INT)] = {INTEGER, ELEMENT_I32},
    [TYPE_PLACE(MPI_UNSIGNED)] = {INTEGER, ELEMENT_U32},
    [TYPE_PLACE(MPI_LONG)] = {INTEGER, SIGNED(long)},
    [TYPE_PLACE(MPI_UNSIGNED_LONG)] = {INTEGER, UNSIGNED(long)},
    [TYPE_PLACE(MPI_LONG_LONG)] = {INTEGER, ELEMENT_I64},
    [TYPE_PLACE(MPI_UNSIGNED_LONG_LONG)] = {INTEGER, ELEMENT_U64},
    [TYPE_PLACE(MPI_INT8_T)] = {INTEGER, ELEMENT_I8},
    [TYPE_PLACE(MPI_INT16_T)] = {INTEGER, ELEMENT_I16},
    [TYPE_PLACE(MPI_INT32_T)] = {INTEGER, ELEMENT_I32},
    [TYPE_PLACE(MPI_INT64_T)] = {INTEGER, ELEMENT_I64},
    [TYPE_PLACE(MPI_UINT8_T)] = {INTEGER, ELEMENT_U8},
    [TYPE_PLACE(MPI_UINT16_T)] = {INTEGER, ELEMENT_U16},
    [TYPE_PLACE(MPI_UINT32_T)] = {INTEGER, ELEMENT_U32},
    [TYPE_PLACE(MPI_UINT64_T)] = {INTEGER, ELEMENT_U64},

    [TYPE_PLACE(MPI_AINT)] = {INTEGER, SIGNED(MPI_Aint)},
    [TYPE_PLACE(MPI_COUNT)] = {INTEGER, ELEMENT_I64},
    [TYPE_PLACE(MPI_OFFSET)] = {INTEGER, ELEMENT_I64},
    [TYPE_PLACE(MPI_INTEGER)] = {INTEGER, ELEMENT_I32},
    [TYPE_PLACE(MPI_INTEGER1)] = {INTEGER, ELEMENT_I8},
    [TYPE_PLACE(MPI_INTEGER2)] = {INTEGER, ELEMENT_I16},
    [TYPE_PLACE(MPI_INTEGER4)] = {INTEGER, ELEMENT_I32},
    [TYPE_PLACE(MPI_INTEGER8)] = {INTEGER, ELEMENT_I64},
    [TYPE_PLACE(MPI_INTEGER16)] = {INTEGER, ELEMENT_I128},

    [TYPE_PLACE(MPI_FLOAT)] = {FLOATING, ELEMENT_FLOAT},
    [TYPE_PLACE(MPI_DOUBLE)] = {FLOATING, ELEMENT_DOUBLE},
    [TYPE_PLACE(MPI_LONG_DOUBLE)] = {FLOATING, ELEMENT_LONG_DOUBLE},
    [TYPE_PLACE(MPI_REAL)] = {FLOATING, ELEMENT_FLOAT},
    [TYPE_PLACE(MPI_DOUBLE_PRECISION)] = {FLOATING, ELEMENT_DOUBLE},
    [TYPE_PLACE(MPI_REAL2)] = {FLOATING, ELEMENT_HALF},
    [TYPE_PLACE(MPI_REAL4)] = {FLOATING, ELEMENT_FLOAT},
    [TYPE_PLACE(MPI_REAL8)] = {FLOATING, ELEMENT_DOUBLE},
    [TYPE_PLACE(MPI_REAL16)] = {FLOATING, ELEMENT_QUAD},

    [TYPE_PLACE(MPI_C_BOOL)] = {LOGICAL, ELEMENT_U8},
    [TYPE_PLACE(MPI_CXX_BOOL)] = {LOGICAL, ELEMENT_U8},
    [TYPE_PLACE(MPI_LOGICAL)] = {LOGICAL, ELEMENT_I32},
    [TYPE_PLACE(MPI_LOGICAL1)] = {LOGICAL, ELEMENT_I8},
    [TYPE_PLACE(MPI_LOGICAL2)] = {LOGICAL, ELEMENT_I16},
    [TYPE_PLACE(MPI_LOGICAL4)] = {LOGICAL, ELEMENT_I32},
    [TYPE_PLACE(MPI_LOGICAL8)] = {LOGICAL, ELEMENT_I64},
    [TYPE_PLACE(MPI_LOGICAL16)] = {LOGICAL, ELEMENT_I128},

    [TYPE_PLACE(MPI_C_FLOAT_COMPLEX)] = {COMPLEX, ELEMENT_FLOAT_COMPLEX},
    [TYPE_PLACE(MPI_C_DOUBLE_COMPLEX)] = {COMPLEX, ELEMENT_DOUBLE_COMPLEX},
    [TYPE_PLACE(MPI_C_LONG_DOUBLE_COMPLEX)] = {COMPLEX, ELEMENT_LONG_DOUBLE_COMPLEX},
    [TYPE_PLACE(MPI_CXX_FLOAT_COMPLEX)] = {COMPLEX, ELEMENT_FLOAT_COMPLEX},
    [TYPE_PLACE(MPI_CXX_DOUBLE_COMPLEX)] = {COMPLEX, ELEMENT_DOUBLE_COMPLEX},
    [TYPE_PLACE(MPI_CXX_LONG_DOUBLE_COMPLEX)] = {COMPLEX, ELEMENT_LONG_DOUBLE_COMPLEX},
    [TYPE_PLACE(MPI_COMPLEX)] = {COMPLEX, ELEMENT_FLOAT_COMPLEX},
    [TYPE_PLACE(MPI_DOUBLE_COMPLEX)] = {COMPLEX, ELEMENT_DOUBLE_COMPLEX},
    [TYPE_PLACE(MPI_COMPLEX4)] = {COMPLEX, ELEMENT_HALF_COMPLEX},
    [TYPE_PLACE(MPI_COMPLEX8)] = {COMPLEX, ELEMENT_FLOAT_COMPLEX},
    [TYPE_PLACE(MPI_COMPLEX16)] = {COMPLEX, ELEMENT_DOUBLE_COMPLEX},
    [TYPE_PLACE(MPI_COMPLEX32)] = {COMPLEX, ELEMENT_QUAD_COMPLEX},

    [TYPE_PLACE(MPI_BYTE)] = {BYTE, ELEMENT_U8},

    [TYPE_PLACE(MPI_SHORT_INT)] = {PAIR, ELEMENT_SHORT_INT},
    [TYPE_PLACE(MPI_2INT)] = {PAIR, ELEMENT_INT_INT},
    [TYPE_PLACE(MPI_LONG_INT)] = {PAIR, ELEMENT_LONG_INT},
    [TYPE_PLACE(MPI_FLOAT_INT)] = {PAIR, ELEMENT_FLOAT_INT},
    [TYPE_PLACE(MPI_DOUBLE_INT)] = {PAIR, ELEMENT_DOUBLE_INT},
    [TYPE_PLACE(MPI_LONG_DOUBLE_INT)] = {PAIR, ELEMENT_LONG_DOUBLE_INT},
    [TYPE_PLACE(MPI_2INTEGER)] = {PAIR, ELEMENT_INT_INT},
    [TYPE_PLACE(MPI_2REAL)] = {PAIR, ELEMENT_FLOAT_FLOAT},
    [TYPE_PLACE(MPI_2DOUBLE_PRECISION)] = {PAIR, ELEMENT_DOUBLE_DOUBLE},
};

static const struct kernels *kernels;

static void keep_right(void *to, const void *left, const void *right, size_t size,
                       const struct keel_reduction *reduction)
{
    (void)left;
    (void)reduction;
    if (size)
        memmove(to, right, size);
}

static void keep_left(void *to, const void *left, const void *right, size_t size,
                      const struct keel_reduction *reduction)
{
    (void)right;
    keep_right(to, NULL, left, size, reduction);
}

static kernel *kernel_for(const struct op *op, const struct datatype *basic)
{
    size_t place = (size_t)TYPE_PLACE((intptr_t)basic->object.handle);

    if (unlikely(!kernels))
        kernels = kernels_choose();

    if (likely(place < LENGTH_OF(types) && (types[place].family & op->families)))
        return kernels->of[types[place].element][op->operation];
    if (op->families)
        return NULL;
    return object_handle(op) == MPI_REPLACE ? keep_right : keep_left;
}

int reduction_of_predefined(struct keel_reduction *reduction, const struct op *op,
                            const struct datatype *type)
{
    const struct datatype *basic = type->basic;

    if (unlikely(!basic)) {
        *reduction = (struct keel_reduction){keep_right, 1, op->commutes};
        if (type->size == 0)
            return MPI_SUCCESS;
        return fail(MPI_ERR_OP, "op is %s, but the datatype mixes several basic types", op->name);
    }

    *reduction = (struct keel_reduction){kernel_for(op, basic), (size_t)basic->size, op->commutes};
    if (unlikely(!reduction->combine))
        return fail(MPI_ERR_OP, "op is %s, which is not defined for %s", op->name, basic->name);
    return MPI_SUCCESS;
}

bool op_can_swap(const struct datatype *basic)
{
    size_t place = (size_t)TYPE_PLACE((intptr_t)basic->object.handle);

    return place < LENGTH_OF(types) && types[place].family & (INTEGER | LOGICAL | BYTE);
}

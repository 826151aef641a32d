/* Reduction operations. The caller holds the lock. */
#ifndef KEEL_OP_OP_H
#define KEEL_OP_OP_H

#include "binding/bridge.h"
#include "datatype/datatype.h"
#include "op/kernels.h"

struct op {
    struct object object;
    bool commutes;

    /* A predefined one. MPI_REPLACE and MPI_NO_OP have no families, since they take any type. */
    const char *name;
    enum operation operation;
    unsigned families;

    /* A user's. */
    struct user_callback callback;
    const struct adapters *adapters;
};

extern struct object_class op_class;

/* An operation on the packed elements of one datatype. It holds no references. */
struct reduction {
    struct keel_reduction packed; /* call packed.combine(to, left, right, size, &packed) */

    /* For a user's operation, which runs without the lock. */
    struct op *op;
    struct datatype *type;
    char *workspace;
};

/* Sets up a predefined operation, MPI_REPLACE and MPI_NO_OP among them, whose elements are those
 * of the type's basic type. `left` is the old value. Fails if the operation does not allow the
 * type. */
int reduction_of_predefined(struct keel_reduction *reduction, const struct op *op,
                            const struct datatype *type);

/* Whether MPI_Compare_and_swap takes this predefined type. */
bool op_can_swap(const struct datatype *basic);

/* Sets up any operation that a collective allows. A user's then needs `workspace` to be set, to
 * reduction_workspace_size bytes that are aligned as malloc's are. */
int reduction_of(struct reduction *reduction, struct op *op, struct datatype *type);
size_t reduction_workspace_size(const struct reduction *reduction);

/* inout = in op inout, for a user's operation on elements that lie as their datatype says. */
void op_call_user(const struct op *op, struct datatype *type, const void *in, void *inout,
                  MPI_Count count);

/* The `combine` of a user's operation. */
kernel op_combine_by_user;

#endif

/* Communicators made from another. */
#include "comm/comm.h"
#include "datatype/datatype.h"
#include "error/error.h"
#include "procedures.h"

#include <stdlib.h>

struct wish {
    int color;
    int key;
    int rank;
};

static int child_of(const struct comm *parent, uint64_t context, struct group *group,
                    struct comm **child)
{
    *child = group ? comm_new(context, group, group) : NULL;
    if (!*child)
        return fail_no_memory();

    (*child)->object.errhandler = object_retain(parent->object.errhandler);
    return MPI_SUCCESS;
}

int mpi_comm_dup(struct comm *comm, struct comm **newcomm)
{
    return child_of(comm, context_derive(comm->context, comm->creations++), comm->group, newcomm);
}

static int compare_wishes(const void *left, const void *right)
{
    const struct wish *one = left;
    const struct wish *other = right;

    if (one->key != other->key)
        return one->key < other->key ? -1 : 1;
    return one->rank - other->rank;
}

static struct group *group_of_color(const struct comm *comm, struct wish *wishes, int color)
{
    int *members = (int *)wishes;
    int size = 0;

    for (int rank = 0; rank < comm->size; rank++)
        if (wishes[rank].color == color)
            wishes[size++] = wishes[rank];
    qsort(wishes, (size_t)size, sizeof *wishes, compare_wishes);

    for (int i = 0; i < size; i++)
        members[i] = group_process(comm->group, wishes[i].rank);
    return group_of_list(members, size);
}

int mpi_comm_split(struct comm *comm, int color, int key, struct comm **newcomm)
{
    if (color < 0 && color != MPI_UNDEFINED)
        return fail(MPI_ERR_ARG, "color is %d, but must be MPI_UNDEFINED or not negative", color);

    uint64_t context = context_derive(comm->context, comm->creations++);
    struct wish wish = {color, key, comm->rank};
    struct wish *wishes = calloc((size_t)comm->size, sizeof wish);
    struct datatype *byte = datatype_of(MPI_BYTE);
    int code =
        wishes ? mpi_allgather(&wish, sizeof wish, byte, wishes, sizeof wish, byte, comm, BLOCKING)
               : fail_no_memory();

    if (!code && color != MPI_UNDEFINED) {
        struct group *group = group_of_color(comm, wishes, color);

        code = child_of(comm, context_derive(context, (uint64_t)color), group, newcomm);
        object_release(group);
    }
    free(wishes);
    return code;
}

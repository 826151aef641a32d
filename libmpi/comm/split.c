/* Splits, and MPI_Comm_create, which on an intercommunicator is one. */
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

static int compare_wishes(const void *left, const void *right)
{
    const struct wish *one = left;
    const struct wish *other = right;

    if (one->key != other->key)
        return one->key < other->key ? -1 : 1;
    return one->rank - other->rank;
}

/* The wishes are used up: the list of members takes their place. */
static struct group *group_of_color(const struct group *whole, struct wish *wishes, int color)
{
    int *members = (int *)wishes;
    int size = 0;

    for (int rank = 0; rank < whole->size; rank++)
        if (wishes[rank].color == color)
            wishes[size++] = wishes[rank];
    qsort(wishes, (size_t)size, sizeof *wishes, compare_wishes);

    for (int i = 0; i < size; i++)
        members[i] = group_process(whole, wishes[i].rank);
    return group_of_list(members, size, whole->session);
}

/* Finds the peers that wish for the same color. `*group` stays NULL for MPI_UNDEFINED. */
static int find_fellows(struct comm *comm, struct wish wish, struct group **group)
{
    struct wish *wishes = reallocarray(NULL, (size_t)comm->peers->size, sizeof wish);
    struct datatype *byte = datatype_of(MPI_BYTE);

    if (!wishes)
        return fail_no_memory();

    int code = mpi_allgather(&wish, sizeof wish, byte, wishes, sizeof wish, byte, comm, BLOCKING);
    if (!code && wish.color != MPI_UNDEFINED) {
        *group = group_of_color(comm->peers, wishes, wish.color);
        code = *group ? MPI_SUCCESS : fail_no_memory();
    }
    free(wishes);
    return code;
}

static int find_local_fellows(struct comm *comm, struct wish wish, struct group **group)
{
    struct comm *local;
    int code = comm_new(comm_next_context(comm), comm->group, comm->group, comm->object.errhandler,
                        &local);

    if (!code) {
        code = find_fellows(local, wish, group);
        object_release(local);
    }
    return code;
}

int mpi_comm_split(struct comm *comm, int color, int key, struct comm **newcomm)
{
    if (color < 0 && color != MPI_UNDEFINED)
        return fail(MPI_ERR_ARG, "color is %d, but must be MPI_UNDEFINED or not negative", color);

    uint64_t context = context_derive(comm_next_context(comm), (uint64_t)color);
    struct wish wish = {color, key, comm->rank};
    struct group *peers = NULL;
    struct group *local = NULL;
    int code = find_fellows(comm, wish, &peers);

    if (!code && comm_is_inter(comm))
        code = find_local_fellows(comm, wish, &local);
    if (!code && peers && peers->size > 0)
        code = comm_new_child(comm, context, local ? local : peers, peers, newcomm);

    object_release(peers);
    object_release(local);
    return code;
}

int check_subgroup(const struct comm *comm, const struct group *group)
{
    int strangers = group->size - group_overlap(group, comm->group);

    if (strangers > 0)
        return fail(MPI_ERR_GROUP, "group has %d processes that are not in %s", strangers,
                    comm_label(comm));
    return MPI_SUCCESS;
}

int mpi_comm_create(struct comm *comm, struct group *group, struct comm **newcomm)
{
    bool is_member = group->rank != MPI_UNDEFINED;
    int code = check_subgroup(comm, group);

    if (code)
        return code;
    if (comm_is_inter(comm))
        return mpi_comm_split(comm, is_member ? 0 : MPI_UNDEFINED, group->rank, newcomm);

    /* Ranks may give different groups, which are then disjoint. */
    uint64_t context = comm_next_context(comm);
    if (!is_member)
        return MPI_SUCCESS;

    int leader = group_rank_of(comm->group, group_process(group, 0));
    return comm_new_child(comm, context_derive(context, (uint64_t)leader), group, group, newcomm);
}

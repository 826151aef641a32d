#include "group/group.h"

#include "engine/foreign.h"
#include "error/error.h"
#include "procedures.h"

#include <stdlib.h>
#include <string.h>

static void destroy(struct object *object)
{
    object_release(((struct group *)object)->session);
    free(object);
}

static struct group empty = {PREDEFINED_OBJECT(&group_class, 265), .rank = MPI_UNDEFINED,
                             .lattice.stride = 1};

struct object_class group_class = {
    .predefined = (struct object *[]){NULL, &empty.object},
    .predefined_count = 2,
    .null_handle = MPI_GROUP_NULL,
    .noun = "group",
    .null_name = "MPI_GROUP_NULL",
    .error = MPI_ERR_GROUP,
    .destroy = destroy,
};

static struct group *group_new(int size, size_t listed, struct session *session)
{
    struct group *group = malloc(sizeof *group + 2 * listed * sizeof(int));

    if (group)
        *group = (struct group){
            .object = NEW_OBJECT(&group_class),
            .size = size,
            .rank = MPI_UNDEFINED,
            .session = session ? object_retain(session) : NULL,
        };
    return group;
}

struct group *group_of_lattice(struct lattice lattice, int size, struct session *session)
{
    if (size == 0)
        return object_retain(&empty);

    struct group *group = group_new(size, 0, session);
    if (group) {
        group->lattice =
            size == 1 ? (struct lattice){.first = lattice.first, .stride = 1} : lattice;
        group->rank = group_rank_of(group, engine_job->rank);
    }
    return group;
}

struct group *group_of_range(int first, int stride, int size, struct session *session)
{
    return group_of_lattice((struct lattice){.first = first, .stride = stride}, size, session);
}

static bool find_lattice(const int *processes, int size, struct lattice *lattice)
{
    int stride = size > 1 ? processes[1] - processes[0] : 1;

    *lattice = (struct lattice){.first = size ? processes[0] : 0, .stride = stride};
    for (int rank = 2; rank < size; rank++) {
        int step = processes[rank] - processes[rank - 1];

        if (!lattice->run && step != stride && step > 0 && stride > 0) {
            lattice->run = rank;
            lattice->gap = step - stride;
        }
        if (processes[rank] != lattice_process(lattice, rank))
            return false;
    }
    return true;
}

struct group *group_of_list(const int *processes, int size, struct session *session)
{
    struct lattice lattice;

    if (find_lattice(processes, size, &lattice))
        return group_of_lattice(lattice, size, session);

    struct group *group = group_new(size, (size_t)size, session);
    if (!group)
        return NULL;

    group->members = memcpy(group + 1, processes, (size_t)size * sizeof(int));
    group->ranks_by_process = group->members + size;
    for (int rank = 0; rank < size; rank++) {
        group->ranks_by_process[rank] = rank;
        if (processes[rank] == engine_job->rank)
            group->rank = rank;
    }
    return group;
}

static int compare_ranks(const void *one, const void *other, void *members)
{
    return ((int *)members)[*(const int *)one] - ((int *)members)[*(const int *)other];
}

static int listed_rank_of(struct group *group, int process)
{
    int *ranks = group->ranks_by_process;
    int low = 0;

    if (!group->sorted)
        qsort_r(ranks, (size_t)group->size, sizeof(int), compare_ranks, group->members);
    group->sorted = true;

    for (int high = group->size - 1; low < high;) {
        int middle = low + (high - low) / 2;

        if (group->members[ranks[middle]] < process)
            low = middle + 1;
        else
            high = middle;
    }
    return group->members[ranks[low]] == process ? ranks[low] : MPI_UNDEFINED;
}

/* The rank that the process would have, if it is a member. */
static int lattice_rank(const struct lattice *lattice, int process)
{
    int distance = process - lattice->first;

    if (!lattice->run)
        return distance / lattice->stride;

    div_t runs = div(distance, lattice->run * lattice->stride + lattice->gap);
    return runs.quot * lattice->run + runs.rem / lattice->stride;
}

int group_rank_of(struct group *group, int process)
{
    if (group->members)
        return listed_rank_of(group, process);

    int rank = lattice_rank(&group->lattice, process);
    return rank >= 0 && rank < group->size && group_process(group, rank) == process ? rank
                                                                                    : MPI_UNDEFINED;
}

bool group_has_foreigners(const struct group *group)
{
    for (int rank = 0; foreigners_exist() && rank < group->size; rank++)
        if (process_is_foreign(group_process(group, rank)))
            return true;
    return false;
}

int group_overlap(const struct group *one, struct group *other)
{
    int shared = 0;

    for (int rank = 0; rank < one->size; rank++)
        shared += group_rank_of(other, group_process(one, rank)) != MPI_UNDEFINED;
    return shared;
}

int group_compare(const struct group *one, struct group *other)
{
    int agreeing = 0;

    if (one->size != other->size)
        return MPI_UNEQUAL;

    while (agreeing < one->size && group_process(one, agreeing) == group_process(other, agreeing))
        agreeing++;
    if (agreeing == one->size)
        return MPI_IDENT;
    return group_overlap(one, other) == one->size ? MPI_SIMILAR : MPI_UNEQUAL;
}

int mpi_group_size(struct group *group, int *size)
{
    *size = group->size;
    return MPI_SUCCESS;
}

int mpi_group_rank(struct group *group, int *rank)
{
    *rank = group->rank;
    return MPI_SUCCESS;
}

int mpi_group_translate_ranks(struct group *group1, int n, const int ranks1[], struct group *group2,
                              int ranks2[])
{
    for (int i = 0; i < n; i++) {
        int rank = ranks1[i];

        if (rank != MPI_PROC_NULL && (rank < 0 || rank >= group1->size))
            return fail(MPI_ERR_RANK, "ranks1[%d] is %d, but group1 has %d ranks", i, rank,
                        group1->size);
        ranks2[i] =
            rank == MPI_PROC_NULL ? rank : group_rank_of(group2, group_process(group1, rank));
    }
    return MPI_SUCCESS;
}

int mpi_group_compare(struct group *group1, struct group *group2, int *result)
{
    *result = group_compare(group1, group2);
    return MPI_SUCCESS;
}

int mpi_group_free(struct group *group)
{
    (void)group;
    return MPI_SUCCESS;
}

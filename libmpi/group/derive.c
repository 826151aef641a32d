/* Groups made from others. */
#include "error/error.h"
#include "group/group.h"
#include "procedures.h"

#include <stdlib.h>

/* The members of a group that is being made. */
struct list {
    int *processes;
    int count;
};

/* Ranks picked from a group, each once. */
struct selection {
    const struct group *group;
    struct list list;
    bool *picked;
};

static int finish(struct list list, struct session *session, struct group **result)
{
    *result = list.processes ? group_of_list(list.processes, list.count, session) : NULL;
    free(list.processes);
    return *result ? MPI_SUCCESS : fail_no_memory();
}

static struct list list_with_room(size_t count)
{
    return (struct list){calloc(count + 1, sizeof(int)), 0};
}

/* Appends those members of `from` that are, or are not, in `other`. */
static void append_if(struct list *list, const struct group *from, bool is_member,
                      struct group *other)
{
    for (int rank = 0; list->processes && rank < from->size; rank++) {
        int process = group_process(from, rank);

        if ((group_rank_of(other, process) != MPI_UNDEFINED) == is_member)
            list->processes[list->count++] = process;
    }
}

int mpi_group_union(struct group *group1, struct group *group2, struct group **newgroup)
{
    struct list list = list_with_room((size_t)group1->size + (size_t)group2->size);

    append_if(&list, group1, true, group1);
    append_if(&list, group2, false, group1);
    return finish(list, group1->size ? group1->session : group2->session, newgroup);
}

int mpi_group_intersection(struct group *group1, struct group *group2, struct group **newgroup)
{
    struct list list = list_with_room((size_t)group1->size);

    append_if(&list, group1, true, group2);
    return finish(list, group1->session, newgroup);
}

int mpi_group_difference(struct group *group1, struct group *group2, struct group **newgroup)
{
    struct list list = list_with_room((size_t)group1->size);

    append_if(&list, group1, false, group2);
    return finish(list, group1->session, newgroup);
}

static int begin_selection(struct selection *selection, const struct group *group)
{
    *selection = (struct selection){group, list_with_room((size_t)group->size),
                                    calloc((size_t)group->size + 1, sizeof(bool))};
    return selection->list.processes && selection->picked ? MPI_SUCCESS : fail_no_memory();
}

static int pick(struct selection *selection, const char *name, int index, int64_t rank)
{
    if (rank < 0 || rank >= selection->group->size)
        return fail(MPI_ERR_RANK, "%s[%d] names rank %jd, but group has %d ranks", name, index,
                    (intmax_t)rank, selection->group->size);
    if (selection->picked[rank])
        return fail(MPI_ERR_RANK, "%s[%d] names rank %jd a second time", name, index,
                    (intmax_t)rank);

    selection->picked[rank] = true;
    selection->list.processes[selection->list.count++] = group_process(selection->group, (int)rank);
    return MPI_SUCCESS;
}

static int pick_range(struct selection *selection, int index, const int range[3])
{
    int64_t first = range[0];
    int64_t last = range[1];
    int stride = range[2];
    int code = MPI_SUCCESS;

    if (stride == 0 || (last - first) * stride < 0)
        return fail(MPI_ERR_ARG, "ranges[%d] has a stride of %d, which does not lead from %d to %d",
                    index, stride, range[0], range[1]);

    for (int64_t step = 0; step <= (last - first) / stride && !code; step++)
        code = pick(selection, "ranges", index, first + step * stride);
    return code;
}

static int end_selection(struct selection *selection, int code, bool excludes,
                         struct group **result)
{
    const struct group *group = selection->group;
    struct list *list = &selection->list;

    if (!code && excludes) {
        list->count = 0;
        for (int rank = 0; rank < group->size; rank++)
            if (!selection->picked[rank])
                list->processes[list->count++] = group_process(group, rank);
    }

    free(selection->picked);
    if (!code)
        return finish(*list, group->session, result);

    free(list->processes);
    return code;
}

static int select_ranks(const struct group *group, int n, const int ranks[], bool excludes,
                        struct group **result)
{
    struct selection selection;
    int code = begin_selection(&selection, group);

    for (int i = 0; i < n && !code; i++)
        code = pick(&selection, "ranks", i, ranks[i]);
    return end_selection(&selection, code, excludes, result);
}

static int select_ranges(const struct group *group, int n, int ranges[][3], bool excludes,
                         struct group **result)
{
    struct selection selection;
    int code = begin_selection(&selection, group);

    for (int i = 0; i < n && !code; i++)
        code = pick_range(&selection, i, ranges[i]);
    return end_selection(&selection, code, excludes, result);
}

int mpi_group_incl(struct group *group, int n, const int ranks[], struct group **newgroup)
{
    return select_ranks(group, n, ranks, false, newgroup);
}

int mpi_group_excl(struct group *group, int n, const int ranks[], struct group **newgroup)
{
    return select_ranks(group, n, ranks, true, newgroup);
}

int mpi_group_range_incl(struct group *group, int n, int ranges[][3], struct group **newgroup)
{
    return select_ranges(group, n, ranges, false, newgroup);
}

int mpi_group_range_excl(struct group *group, int n, int ranges[][3], struct group **newgroup)
{
    return select_ranges(group, n, ranges, true, newgroup);
}

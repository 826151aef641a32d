#include "group/group.h"

#include "engine/engine.h"

#include <mpi.h>

#include <stdlib.h>
#include <string.h>

static void destroy(struct object *object)
{
    free(object);
}

struct object_class group_class = {
    .null_handle = MPI_GROUP_NULL,
    .noun = "group",
    .null_name = "MPI_GROUP_NULL",
    .error = MPI_ERR_GROUP,
    .destroy = destroy,
};

struct group *group_of_range(int first, int stride, int size)
{
    struct group *group = malloc(sizeof *group);
    int distance = engine_job->rank - first;

    if (!group)
        return NULL;

    *group = (struct group){NEW_OBJECT(&group_class), size, MPI_UNDEFINED, first, stride, NULL};
    if (distance % stride == 0 && distance / stride >= 0 && distance / stride < size)
        group->rank = distance / stride;
    return group;
}

struct group *group_of_list(const int *processes, int size)
{
    int stride = size > 1 ? processes[1] - processes[0] : 1;
    int regular = 1;

    while (regular < size && processes[regular] - processes[regular - 1] == stride)
        regular++;
    if (regular >= size)
        return group_of_range(size ? processes[0] : 0, stride, size);

    struct group *group = malloc(sizeof *group + (size_t)size * sizeof(int));
    if (!group)
        return NULL;

    *group =
        (struct group){NEW_OBJECT(&group_class), size, MPI_UNDEFINED, 0, 0, (int *)(group + 1)};
    memcpy(group->members, processes, (size_t)size * sizeof(int));
    for (int rank = 0; rank < size; rank++)
        if (processes[rank] == engine_job->rank)
            group->rank = rank;
    return group;
}

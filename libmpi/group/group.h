/* Groups: ordered sets of processes, by the engine's process numbers. They never change. */
#ifndef KEEL_GROUP_GROUP_H
#define KEEL_GROUP_GROUP_H

#include "base/object.h"

struct group {
    struct object object;
    int size;
    int rank; /* of this process, or MPI_UNDEFINED */

    /* The members are first, first + stride, ..., unless they are listed. */
    int first;
    int stride;
    int *members;
};

extern struct object_class group_class;

static inline int group_process(const struct group *group, int rank)
{
    return group->members ? group->members[rank] : group->first + rank * group->stride;
}

/* Each gives one reference, or NULL if memory has run out. The list is copied. */
struct group *group_of_range(int first, int stride, int size);
struct group *group_of_list(const int *processes, int size);

#endif

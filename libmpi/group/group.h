/* Groups: ordered sets of processes, by the engine's process numbers. They never change. */
#ifndef KEEL_GROUP_GROUP_H
#define KEEL_GROUP_GROUP_H

#include "base/object.h"

struct group {
    struct object object;
    int size;
    int rank; /* of this process, or MPI_UNDEFINED */

    /* The members are first, first + stride, ... if they can be; otherwise they are listed. */
    int first;
    int stride;
    int *members;

    int *ranks_by_process; /* of a listed group, sorted at first need */
    bool sorted;
    struct session *session; /* a reference to the one that it derives from, or NULL */
};

extern struct object_class group_class;

static inline int group_process(const struct group *group, int rank)
{
    return group->members ? group->members[rank] : group->first + rank * group->stride;
}

/* Each gives one reference, or NULL if memory has run out. The list is copied. */
struct group *group_of_range(int first, int stride, int size, struct session *session);
struct group *group_of_list(const int *processes, int size, struct session *session);

/* MPI_UNDEFINED if the process is no member. */
int group_rank_of(struct group *group, int process);

/* Whether any member is of another job than this process. */
bool group_has_foreigners(const struct group *group);

/* How many members of `one` are in `other` too. */
int group_overlap(const struct group *one, struct group *other);

/* MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int group_compare(const struct group *one, struct group *other);

#endif

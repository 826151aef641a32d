/* Groups: ordered sets of processes, by the engine's process numbers. They never change. */
#ifndef KEEL_GROUP_GROUP_H
#define KEEL_GROUP_GROUP_H

#include "base/object.h"

/* The processes first, first + stride, ... If `run` is not 0, they ascend, and `gap` more are
 * passed over after each `run` of them, as in a plane of a grid. */
struct lattice {
    int first;
    int stride;
    int run;
    int gap;
};

struct group {
    struct object object;
    int size;
    int rank; /* of this process, or MPI_UNDEFINED */

    /* The members are a lattice if they can be; otherwise its stride is 0, and they are listed. */
    struct lattice lattice;
    int *members;

    int *ranks_by_process; /* of a listed group, sorted at first need */
    bool sorted;
    struct session *session; /* a reference to the one that it derives from, or NULL */
};

extern struct object_class group_class;

static inline int lattice_process(const struct lattice *lattice, int rank)
{
    int process = lattice->first + rank * lattice->stride;

    return unlikely(lattice->run) ? process + rank / lattice->run * lattice->gap : process;
}

static inline int group_process(const struct group *group, int rank)
{
    return group->members ? group->members[rank] : lattice_process(&group->lattice, rank);
}

/* Each gives one reference, or NULL if memory has run out. The list is copied. */
struct group *group_of_range(int first, int stride, int size, struct session *session);
struct group *group_of_lattice(struct lattice lattice, int size, struct session *session);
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

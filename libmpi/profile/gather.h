/* Brings all ranks' counts to rank 0, which reports them as the settings ask. */
#ifndef KEEL_PROFILE_GATHER_H
#define KEEL_PROFILE_GATHER_H

#include "profile/tally.h"

#include <stdio.h>

struct moment {
    int64_t ticks;
    int64_t nanoseconds;
    int64_t date; /* in nanoseconds too; hosts agree on this one, as far as their clocks do */
};

/* Collective. No thread may be counting. */
void gather_profile(MPI_Comm comm, struct moment start, struct moment end);

/* From here on, all times are nanoseconds. */
struct rank_times {
    int64_t whole;
    int64_t in_mpi;
    char host[MPI_MAX_PROCESSOR_NAME];
};

/* The least and the most time that any rank has spent in one call. */
struct spread {
    int64_t least;
    int64_t most;
    int slowest;
};

struct profile {
    const char *program;
    int size;
    struct rank_times *ranks;
    struct tally sum;
    struct names names;
    struct spread spreads[CALL_COUNT];
    int64_t map[MAP_SIZE][MAP_SIZE]; /* bytes, from and to */

    /* The calls that were made, the costliest first. */
    int call_count;
    enum call calls[CALL_COUNT];
};

/* summary.c */
void print_summary(const struct profile *profile);

/* page.c: false for lack of memory. */
bool write_page(FILE *file, const struct profile *profile);

#endif

/* What is counted: for one thread, and then summed for a rank and for the job. */
#ifndef KEEL_PROFILE_TALLY_H
#define KEEL_PROFILE_TALLY_H

#include "calls.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    /* Class 0 is for empty messages, and class N for sizes from 2^(N-1) up to 2^N. */
    SIZE_CLASSES = 64,

    /* In a larger job, neighbouring ranks share a row and a column of the heat map. */
    MAP_SIZE = 256,

    /* The last stands for all further names. */
    NAME_LIMIT = 32,
};

enum traffic_kind {
    TRAFFIC_SENT,
    TRAFFIC_FETCHED,
    TRAFFIC_COLLECTIVE,
    TRAFFIC_FILE,
    TRAFFIC_NONE,
};

/* Times are ticks while they are counted, and nanoseconds in a rank's sum. */
struct usage {
    int64_t calls;
    int64_t time;
    int64_t bytes;
};

struct tally {
    int64_t time; /* in the outermost calls; of a rank, that of its busiest thread */
    struct usage by_call[CALL_COUNT];
    struct usage by_name[NAME_LIMIT];
    int64_t message_sizes[SIZE_CLASSES];
    int64_t collective_sizes[SIZE_CLASSES];
    int64_t bytes_by_column[TRAFFIC_FETCHED + 1][MAP_SIZE];
};

/* The names of communicators and windows, in the order in which they were first used. */
struct names {
    int count;
    char texts[NAME_LIMIT][MPI_MAX_OBJECT_NAME];
};

/* Gives a name's index, adding it if it is new. */
int index_of_name(struct names *names, const char *name);

static inline int map_size_for(int job_size)
{
    return job_size < MAP_SIZE ? job_size : MAP_SIZE;
}

static inline int column_of_rank(int rank, int job_size)
{
    return (int)((int64_t)rank * map_size_for(job_size) / job_size);
}

#endif

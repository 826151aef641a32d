/* A random, correct MPI program: a run of episodes, each of which checks its own results.
 *
 * The threads with one number, on all ranks, draw the same random numbers, and so agree on each
 * episode without a word. An episode leaves nothing behind. */
#ifndef KEEL_TESTS_SOAK_H
#define KEEL_TESTS_SOAK_H

#include "check.h"

struct stage {
    MPI_Comm comm;
    int rank;
    int size;
    uint64_t dice; /* the same on all ranks, so draw the same number of times on each */
    int thread;
};

static inline int roll(struct stage *stage, int limit)
{
    return random_below(&stage->dice, limit);
}

/* Spread evenly over the orders of magnitude, up to about 2^bits. */
static inline int roll_count(struct stage *stage, int bits)
{
    return roll(stage, 1 << roll(stage, bits + 1));
}

/* Element `index` of what a salt and a rank stand for. Sums of these do not overflow. */
static inline int value_of(int salt, int owner, int index)
{
    return (int)(((unsigned)salt + (unsigned)owner * 7919 + (unsigned)index * 31) % 1000003);
}

static inline int *values_of(int salt, int owner, int count)
{
    int *values = allocate((size_t)count * sizeof *values);

    for (int index = 0; index < count; index++)
        values[index] = value_of(salt, owner, index);
    return values;
}

/* Some ints, which may lie apart, in memory that may be MPI's. */
struct cargo {
    int *memory;
    int count;
    int block; /* so many lie together, and then comes a gap of one */
    bool is_from_mpi;
    int type_count;
    MPI_Datatype type;
};

/* Its shape comes from `dice`, which need not be the stage's. The ints, and the gaps, are -1. */
struct cargo new_cargo(uint64_t dice, int count);
void fill_cargo(const struct cargo *cargo, int salt, int owner);
void check_cargo(const struct cargo *cargo, int salt, int owner);
void free_cargo(struct cargo *cargo);

void exchange_messages(struct stage *stage);
void restart_requests(struct stage *stage);
void send_partitions(struct stage *stage);
void cancel_requests(struct stage *stage);

void overlap_collectives(struct stage *stage);
void greet_neighbours(struct stage *stage);
void bridge_groups(struct stage *stage);

void use_window(struct stage *stage);
void use_file(struct stage *stage);

#endif

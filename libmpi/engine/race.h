/* Which way is faster for a long message that crosses another from this rank.
 *
 * Each rank then makes two copies through shared memory, and one kernel copy may beat that. It
 * depends on the processor and on the distance between the cores, so both are timed now and then.
 * The two ranks of an exchange count alike, and so try the same way at the same time. */
#ifndef KEEL_ENGINE_RACE_H
#define KEEL_ENGINE_RACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RACE_LEAST_SIZE ((size_t)256 << 10)
#define RACE_TRIAL_EVERY 128

/* All zero at first. */
struct race {
    uint32_t runs;
    float costs[2]; /* nanoseconds a byte: by packets, and by the kernel */
};

static inline bool race_picks_kernel(struct race *race)
{
    uint32_t turn = race->runs++ % RACE_TRIAL_EVERY;

    /* Twice each, since the first run finds the caches as the other way has left them. */
    return turn < 4 ? turn >= 2 : race->costs[true] < race->costs[false];
}

static inline void race_record(struct race *race, bool by_kernel, int64_t nanoseconds, size_t size)
{
    if ((race->runs - 1) % RACE_TRIAL_EVERY < 4)
        race->costs[by_kernel] = (float)nanoseconds / (float)size;
}

#endif

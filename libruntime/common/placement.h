/* Finds each rank a CPU of its own to start on, and so whether the node is crowded. */
#ifndef RUNTIME_PLACEMENT_H
#define RUNTIME_PLACEMENT_H

#include <keel/os/cpus.h>
#include <keel/runtime/job.h>

struct seat {
    struct keel_cpus allowed;
    int current; /* where the kernel put the rank, which it found idle; or -1 */
    int chosen;  /* the result: -1 leaves the rank where it is */
};

struct machine {
    double quota;
    int (*core_of)(int cpu);
    bool (*claim)(int cpu); /* fails if another job has; asked once for each CPU at most */
};

enum keel_crowding place_ranks(struct seat *seats, int count, const struct machine *machine);

/* This machine. Its claims last until the next call, or the end of the process. */
struct machine this_machine(void);

#endif

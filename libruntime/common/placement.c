#include "common/placement.h"

#include <keel/os/address.h>

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct cpu {
    struct seat *owner;
    bool core_is_used; /* kept on a core's first CPU */
    int core;          /* -1 until it is known */
    enum {
        UNASKED,
        OURS,
        THEIRS
    } claim;
    struct seat *wanted_by; /* in the current search */
};

struct placement {
    const struct machine *machine;
    struct seat *seats;
    int count;
    struct cpu *cpus;
    int end;
};

enum preference {
    STAY_ON_A_FREE_CORE,
    ANY_FREE_CORE,
    ANY_FREE_THREAD,
};

static int core_of(struct placement *placement, int cpu)
{
    if (placement->cpus[cpu].core < 0)
        placement->cpus[cpu].core = placement->machine->core_of(cpu);
    return placement->cpus[cpu].core;
}

static bool claim(struct placement *placement, int cpu)
{
    if (placement->cpus[cpu].claim == UNASKED)
        placement->cpus[cpu].claim = placement->machine->claim(cpu) ? OURS : THEIRS;
    return placement->cpus[cpu].claim == OURS;
}

static bool try_cpu(struct placement *placement, struct seat *seat, int cpu, bool whole_core)
{
    if (!keel_has_cpu(&seat->allowed, cpu) || placement->cpus[cpu].owner)
        return false;

    int core = core_of(placement, cpu);
    if (whole_core && (placement->cpus[core].core_is_used || !claim(placement, core)))
        return false;
    if (!claim(placement, cpu))
        return false;

    placement->cpus[core].core_is_used = true;
    placement->cpus[cpu].owner = seat;
    seat->chosen = cpu;
    return true;
}

static void seat_by_preference(struct placement *placement, enum preference preference)
{
    int reach = preference == STAY_ON_A_FREE_CORE ? 1 : placement->end;

    for (struct seat *seat = placement->seats; seat < placement->seats + placement->count; seat++)
        for (int step = 0; step < reach && seat->chosen < 0 && seat->current >= 0; step++)
            try_cpu(placement, seat, (seat->current + step) % placement->end,
                    preference != ANY_FREE_THREAD);
}

/* Each rank on the path that led to a free CPU moves up by one. */
static void shift_into(struct placement *placement, int cpu)
{
    while (cpu >= 0) {
        struct seat *seat = placement->cpus[cpu].wanted_by;
        int vacated = seat->chosen;

        placement->cpus[cpu].owner = seat;
        seat->chosen = cpu;
        cpu = vacated;
    }
}

/* A breadth-first search for an augmenting path. If there is none, no seating of all exists. */
static bool seat_by_moving_others(struct placement *placement, struct seat *seat, int *queue)
{
    int queued = 0;

    for (int cpu = 0; cpu < placement->end; cpu++)
        placement->cpus[cpu].wanted_by = NULL;

    for (int served = 0;; seat = placement->cpus[queue[served++]].owner) {
        for (int cpu = 0; cpu < placement->end; cpu++) {
            if (!keel_has_cpu(&seat->allowed, cpu) || placement->cpus[cpu].wanted_by)
                continue;

            placement->cpus[cpu].wanted_by = seat;
            if (!placement->cpus[cpu].owner) {
                shift_into(placement, cpu);
                return true;
            }
            queue[queued++] = cpu;
        }
        if (served == queued)
            return false;
    }
}

/* Without memory the node counts as crowded, which is slow but safe. */
static bool seat_all(struct placement *placement)
{
    int *queue = calloc((unsigned)placement->end, sizeof *queue);
    bool seated = true;

    placement->cpus = calloc((unsigned)placement->end, sizeof *placement->cpus);
    if (!queue || !placement->cpus) {
        free(placement->cpus);
        free(queue);
        return false;
    }

    for (int cpu = 0; cpu < placement->end; cpu++)
        placement->cpus[cpu].core = -1;

    seat_by_preference(placement, STAY_ON_A_FREE_CORE);
    seat_by_preference(placement, ANY_FREE_CORE);
    seat_by_preference(placement, ANY_FREE_THREAD);

    for (int index = 0; index < placement->count && seated; index++)
        if (placement->seats[index].chosen < 0)
            seated = seat_by_moving_others(placement, &placement->seats[index], queue);

    free(placement->cpus);
    free(queue);
    return seated;
}

static int count_usable_cpus(const struct placement *placement)
{
    int usable = 0;

    for (int cpu = 0; cpu < placement->end; cpu++) {
        int index = 0;

        while (index < placement->count && !keel_has_cpu(&placement->seats[index].allowed, cpu))
            index++;
        usable += index < placement->count;
    }
    return usable;
}

enum keel_crowding place_ranks(struct seat *seats, int count, const struct machine *machine)
{
    struct placement placement = {.machine = machine, .seats = seats, .count = count, .end = 1};

    for (int index = 0; index < count; index++) {
        seats[index].chosen = -1;
        if (seats[index].allowed.end > placement.end)
            placement.end = seats[index].allowed.end;
    }

    int usable = count_usable_cpus(&placement);
    bool seated = count <= usable && seat_all(&placement);

    if (machine->quota < count && machine->quota < usable)
        return KEEL_SHORT_OF_QUOTA;
    return seated ? KEEL_UNCROWDED : KEEL_SHORT_OF_CORES;
}

static int claims[KEEL_CPU_LIMIT];
static int claim_count;

/* A claim is a bound address that nobody listens on. It is advice only, and ends with its owner. */
static bool claim_by_address(int cpu)
{
    struct sockaddr_un address;
    char name[32];

    snprintf(name, sizeof name, "keel-cpu-%d", cpu);
    socklen_t length = keel_os_local_address(name, &address);

    int holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (holder < 0)
        return true;

    if (bind(holder, (struct sockaddr *)&address, length) == 0) {
        claims[claim_count++] = holder;
        return true;
    }

    bool is_taken = errno == EADDRINUSE;
    close(holder);
    return !is_taken;
}

struct machine this_machine(void)
{
    while (claim_count > 0)
        close(claims[--claim_count]);

    return (struct machine){keel_os_cpu_quota(), keel_os_core_of, claim_by_address};
}

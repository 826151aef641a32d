/* Which CPUs a process may use, and for how much of the time. A CPU is a hardware thread. */
#ifndef KEEL_OS_CPUS_H
#define KEEL_OS_CPUS_H

#include <stdbool.h>
#include <stdint.h>

#define KEEL_CPU_LIMIT 8192

struct keel_cpus {
    int end; /* no CPU from this one on is in the set */
    uint8_t bits[KEEL_CPU_LIMIT / 8];
};

static inline bool keel_has_cpu(const struct keel_cpus *cpus, int cpu)
{
    return cpu >= 0 && cpu < cpus->end && (cpus->bits[cpu / 8] >> (cpu % 8) & 1);
}

static inline void keel_add_cpu(struct keel_cpus *cpus, int cpu)
{
    cpus->bits[cpu / 8] |= (uint8_t)(1 << (cpu % 8));
    if (cpu >= cpus->end)
        cpus->end = cpu + 1;
}

/* The CPUs that the calling thread may run on. */
void keel_os_allowed_cpus(struct keel_cpus *cpus);

/* The CPU that it runs on now, or -1 where threads can be neither found nor moved. */
int keel_os_current_cpu(void);

/* Moves it to one of its allowed CPUs, and leaves it free to move again. */
void keel_os_move_to_cpu(int cpu);

/* The first CPU of the physical core that holds `cpu`. */
int keel_os_core_of(int cpu);

/* How many CPUs' worth of time this process and its children get in all, or HUGE_VAL. */
double keel_os_cpu_quota(void);

#endif

#include <keel/os/cpus.h>

#include <math.h>
#include <unistd.h>

void keel_os_allowed_cpus(struct keel_cpus *cpus)
{
    long online = sysconf(_SC_NPROCESSORS_ONLN);

    *cpus = (struct keel_cpus){0};
    keel_add_cpu(cpus, 0);
    for (int cpu = 1; cpu < online && cpu < KEEL_CPU_LIMIT; cpu++)
        keel_add_cpu(cpus, cpu);
}

int keel_os_current_cpu(void)
{
    return -1;
}

void keel_os_move_to_cpu(int cpu)
{
    (void)cpu;
}

int keel_os_core_of(int cpu)
{
    return cpu;
}

double keel_os_cpu_quota(void)
{
    return HUGE_VAL;
}

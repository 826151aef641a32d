#include <keel/os/cpus.h>

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct mask {
    cpu_set_t sets[KEEL_CPU_LIMIT / CPU_SETSIZE];
};

void keel_os_allowed_cpus(struct keel_cpus *cpus)
{
    struct mask mask = {0};

    if (sched_getaffinity(0, sizeof mask, mask.sets) != 0)
        CPU_SET_S(0, sizeof mask, mask.sets);

    *cpus = (struct keel_cpus){0};
    for (int cpu = 0, left = CPU_COUNT_S(sizeof mask, mask.sets); left > 0; cpu++) {
        if (CPU_ISSET_S(cpu, sizeof mask, mask.sets)) {
            keel_add_cpu(cpus, cpu);
            left--;
        }
    }
}

int keel_os_current_cpu(void)
{
    return sched_getcpu();
}

void keel_os_move_to_cpu(int cpu)
{
    struct mask whole = {0};
    struct mask single = {0};

    if (cpu == sched_getcpu() || sched_getaffinity(0, sizeof whole, whole.sets) != 0 ||
        !CPU_ISSET_S(cpu, sizeof whole, whole.sets))
        return;

    CPU_SET_S(cpu, sizeof single, single.sets);
    if (sched_setaffinity(0, sizeof single, single.sets) == 0)
        sched_setaffinity(0, sizeof whole, whole.sets);
}

/* Reads the one or two numbers that a kernel file begins with. What is absent reads as 0. */
static bool read_numbers(const char *folder, const char *name, long numbers[2])
{
    char path[PATH_MAX + 32];
    char text[64] = "";
    char *rest;

    snprintf(path, sizeof path, "%s/%s", folder, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;

    ssize_t length = read(file, text, sizeof text - 1);
    close(file);

    numbers[0] = strtol(text, &rest, 10);
    numbers[1] = strtol(rest, NULL, 10);
    return length > 0;
}

int keel_os_core_of(int cpu)
{
    char folder[64];
    long first[2];

    snprintf(folder, sizeof folder, "/sys/devices/system/cpu/cpu%d/topology", cpu);
    if (!read_numbers(folder, "thread_siblings_list", first) || first[0] < 0 || first[0] > cpu)
        return cpu;
    return (int)first[0];
}

static double quota_of_version_1(const char *folder)
{
    long quota[2];
    long period[2];

    if (read_numbers(folder, "cpu.cfs_quota_us", quota) && quota[0] > 0 &&
        read_numbers(folder, "cpu.cfs_period_us", period) && period[0] > 0)
        return (double)quota[0] / (double)period[0];
    return HUGE_VAL;
}

static double quota_of_version_2(const char *folder)
{
    long limit[2];

    if (read_numbers(folder, "cpu.max", limit) && limit[0] > 0 && limit[1] > 0)
        return (double)limit[0] / (double)limit[1];
    return HUGE_VAL;
}

/* Each group on the way up binds. A container may see only the top one, which is then its own. */
static double least_quota(const char *mount, const char *group, double (*quota_of)(const char *))
{
    char folder[PATH_MAX];
    double least = HUGE_VAL;

    snprintf(folder, sizeof folder, "%s%s", mount, strcmp(group, "/") == 0 ? "" : group);
    while (strlen(folder) >= strlen(mount)) {
        double quota = quota_of(folder);

        least = quota < least ? quota : least;
        *strrchr(folder, '/') = '\0';
    }
    return least;
}

static bool lists_cpu(char *controllers)
{
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return true;
    return false;
}

/* A line of /proc/self/cgroup is "NUMBER:CONTROLLERS:GROUP". Version 2 names no controllers. */
static double quota_of_line(char *line)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    char *group = strsep(&line, "\n");

    if (group && !*controllers)
        return least_quota("/sys/fs/cgroup", group, quota_of_version_2);
    if (group && lists_cpu(controllers))
        return least_quota("/sys/fs/cgroup/cpu", group, quota_of_version_1);
    return HUGE_VAL;
}

double keel_os_cpu_quota(void)
{
    FILE *groups = fopen("/proc/self/cgroup", "re");
    char line[PATH_MAX];
    double least = HUGE_VAL;

    if (!groups)
        return least;

    while (fgets(line, sizeof line, groups)) {
        double quota = quota_of_line(line);

        least = quota < least ? quota : least;
    }
    fclose(groups);
    return least;
}

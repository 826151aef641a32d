/* The module behind hardware.c. */
#include "hardware.h"

#include <hwloc.h>

static int instance_holding(hwloc_topology_t topology, const char *name, hwloc_const_cpuset_t cpus)
{
    hwloc_obj_type_t type;

    if (hwloc_type_sscanf(strrchr(name, '/') + 1, &type, NULL, 0) != 0 ||
        hwloc_get_nbobjs_by_type(topology, type) <= 0)
        return HARDWARE_ABSENT;

    hwloc_obj_t object = hwloc_get_next_obj_covering_cpuset_by_type(topology, cpus, type, NULL);
    if (!object || !hwloc_bitmap_isincluded(cpus, object->cpuset))
        return HARDWARE_SEVERAL;
    return (int)object->logical_index;
}

/* Loaded once. It is the whole machine's, so that ranks in different cpusets number it alike. */
static hwloc_topology_t machine(void)
{
    static hwloc_topology_t topology;
    unsigned long flags =
        HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;

    if (!topology && hwloc_topology_init(&topology) == 0 &&
        (hwloc_topology_set_flags(topology, flags) != 0 || hwloc_topology_load(topology) != 0)) {
        hwloc_topology_destroy(topology);
        topology = NULL;
    }
    return topology;
}

bool keel_locate_v1(int instances[HARDWARE_LEVELS])
{
    static const char *const names[] = HARDWARE_LEVEL_NAMES;
    hwloc_topology_t topology = machine();
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    bool found = topology && cpus && hwloc_get_cpubind(topology, cpus, HWLOC_CPUBIND_THREAD) == 0;

    if (found)
        hwloc_bitmap_and(cpus, cpus, hwloc_topology_get_topology_cpuset(topology));
    for (int level = 0; found && level < HARDWARE_LEVELS; level++)
        instances[level] = instance_holding(topology, names[level], cpus);

    hwloc_bitmap_free(cpus);
    return found;
}

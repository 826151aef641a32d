/* Turns --map-by, --bind-to and --cpu-set into each rank's CPUs.
 *
 * Ranks go round the objects of the mapping level. Within its object a rank takes the next free
 * units (cores, or hardware threads), and its set is then widened to the binding level. */
#include "launch/binding.h"

#include <hwloc.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const hwloc_obj_type_t types[] = {
    [LEVEL_THREAD] = HWLOC_OBJ_PU,        [LEVEL_CORE] = HWLOC_OBJ_CORE,
    [LEVEL_L1_CACHE] = HWLOC_OBJ_L1CACHE, [LEVEL_L2_CACHE] = HWLOC_OBJ_L2CACHE,
    [LEVEL_L3_CACHE] = HWLOC_OBJ_L3CACHE, [LEVEL_NUMA] = HWLOC_OBJ_NUMANODE,
    [LEVEL_PACKAGE] = HWLOC_OBJ_PACKAGE,
};

/* One of the places that the mapping deals out. Sorted, they are in the order of the ranks. */
struct spot {
    int dealt;
    int turn;
    int object;
};

static struct spot *spots;
static const struct binding *binding;
static hwloc_topology_t topology;
static hwloc_bitmap_t inherited;
static hwloc_bitmap_t chosen;

static int count(enum level level)
{
    return hwloc_get_nbobjs_by_type(topology, types[level]);
}

static enum level core_level(void)
{
    return binding->counts_threads || count(LEVEL_CORE) < 1 ? LEVEL_THREAD : LEVEL_CORE;
}

/* The list numbers cores as lstopo does, over the whole machine. */
static bool choose_listed(hwloc_const_bitmap_t listed, struct keel_error *error)
{
    for (int index = -1; (index = hwloc_bitmap_next(listed, index)) >= 0;) {
        hwloc_obj_t core = hwloc_get_obj_by_type(topology, types[core_level()], (unsigned)index);

        if (!core || !hwloc_bitmap_intersects(core->cpuset, inherited))
            return keel_fail(error, "--cpu-set names CPU %d, which %s", index,
                             core ? "this job may not use" : "does not exist");
        hwloc_bitmap_or(chosen, chosen, core->cpuset);
    }
    hwloc_bitmap_and(chosen, chosen, inherited);
    return true;
}

static bool choose_usable(struct keel_error *error)
{
    if (!*binding->cpu_set)
        return hwloc_bitmap_copy(chosen, inherited) == 0 || keel_fail(error, "out of memory");

    hwloc_bitmap_t listed = hwloc_bitmap_alloc();
    bool good = listed && hwloc_bitmap_list_sscanf(listed, binding->cpu_set) == 0
                    ? choose_listed(listed, error)
                    : keel_fail(error, "--cpu-set \"%s\" is no list of CPUs", binding->cpu_set);

    hwloc_bitmap_free(listed);
    return good;
}

static bool check_level(enum level level, struct keel_error *error)
{
    return level <= LEVEL_CORE || count(level) > 0 ||
           keel_fail(error, "cannot place ranks by %s: hwloc finds none on this machine",
                     hwloc_obj_type_string(types[level]));
}

static bool open_topology(const struct binding *wanted, struct keel_error *error)
{
    binding = wanted;
    inherited = hwloc_bitmap_alloc();
    chosen = hwloc_bitmap_alloc();

    if (!inherited || !chosen || hwloc_topology_init(&topology) != 0 ||
        hwloc_topology_load(topology) != 0 ||
        hwloc_get_cpubind(topology, inherited, HWLOC_CPUBIND_THREAD) != 0)
        return keel_fail(error, "hwloc cannot read this machine's topology: %s", strerror(errno));

    if (!choose_usable(error))
        return false;
    if (hwloc_topology_restrict(topology, chosen, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) != 0)
        return keel_fail(error, "none of the CPUs asked for can be used: %s", strerror(errno));

    return check_level(binding->map_by, error) && check_level(binding->bind_to, error) &&
           check_level(binding->rank_by, error);
}

static bool choose_units(int local_rank, enum level map_by, struct keel_error *error)
{
    enum level unit = map_by == LEVEL_THREAD ? LEVEL_THREAD : core_level();
    int width = binding->cpus_per_rank > 0 ? binding->cpus_per_rank : 1;
    int row = binding->ranks_per_object > 0 ? binding->ranks_per_object : 1;
    hwloc_const_cpuset_t within = hwloc_get_root_obj(topology)->cpuset;
    int place = local_rank / row;

    if (map_by > unit && count(map_by) > 0) {
        int objects = count(map_by);

        within = hwloc_get_obj_by_type(topology, types[map_by], place % objects)->cpuset;
        place = place / objects * row + local_rank % row;
    }

    int units = hwloc_get_nbobjs_inside_cpuset_by_type(topology, within, types[unit]);
    if (width > units)
        return keel_fail(error, "each rank is to have %d CPUs, but it has only %d to choose from",
                         width, units);

    hwloc_bitmap_zero(chosen);
    for (int taken = 0; taken < width; taken++) {
        unsigned index = (unsigned)((place * width + taken) % units);
        hwloc_obj_t object =
            hwloc_get_obj_inside_cpuset_by_type(topology, within, types[unit], index);

        if (binding->bind_to == LEVEL_THREAD)
            hwloc_bitmap_set(chosen, (unsigned)hwloc_bitmap_first(object->cpuset));
        else
            hwloc_bitmap_or(chosen, chosen, object->cpuset);
    }
    return true;
}

static void widen_to(enum level level)
{
    for (int index = 0; index < count(level); index++) {
        hwloc_obj_t object = hwloc_get_obj_by_type(topology, types[level], (unsigned)index);

        if (hwloc_bitmap_intersects(object->cpuset, chosen))
            hwloc_bitmap_or(chosen, chosen, object->cpuset);
    }
}

static enum level mapping_level(void)
{
    return binding->map_by > LEVEL_NONE ? binding->map_by : binding->bind_to;
}

static int first_chosen_object(enum level level)
{
    int index = 0;

    while (index < count(level) - 1 &&
           !hwloc_bitmap_intersects(
               hwloc_get_obj_by_type(topology, types[level], (unsigned)index)->cpuset, chosen))
        index++;
    return index;
}

static int compare_spots(const void *one, const void *other)
{
    const struct spot *left = one;
    const struct spot *right = other;

    if (left->turn != right->turn)
        return left->turn - right->turn;
    return left->object != right->object ? left->object - right->object
                                         : left->dealt - right->dealt;
}

static bool arrange(int rank_count, struct keel_error *error)
{
    bool takes_turns = binding->rank_by > LEVEL_CORE;
    enum level level = takes_turns ? binding->rank_by : LEVEL_THREAD;

    if (binding->rank_by <= LEVEL_NONE || !binds_ranks(binding))
        return true;
    spots = calloc((size_t)rank_count, sizeof *spots);
    if (!spots)
        return keel_fail(error, "out of memory");

    for (int dealt = 0; dealt < rank_count; dealt++) {
        if (!choose_units(dealt, mapping_level(), error))
            return false;

        struct spot spot = {.dealt = dealt, .object = first_chosen_object(level)};
        for (int earlier = dealt - 1; takes_turns && earlier >= 0 && spot.turn == 0; earlier--)
            if (spots[earlier].object == spot.object)
                spot.turn = spots[earlier].turn + 1;
        spots[dealt] = spot;
    }
    qsort(spots, (size_t)rank_count, sizeof *spots, compare_spots);
    return true;
}

static bool choose(int local_rank, struct keel_error *error)
{
    enum level map_by = mapping_level();
    enum level bind_to = binding->bind_to;

    if (bind_to == LEVEL_UNSET && binding->cpus_per_rank == 0)
        bind_to = map_by;

    if (!choose_units(spots ? spots[local_rank].dealt : local_rank, map_by, error))
        return false;
    if (bind_to > LEVEL_THREAD)
        widen_to(bind_to);
    return true;
}

static bool bind_as(int local_rank, char *list, size_t list_size, struct keel_error *error)
{
    if (binds_ranks(binding) && !choose(local_rank, error))
        return false;

    hwloc_bitmap_list_snprintf(list, list_size, chosen);
    return hwloc_set_cpubind(topology, chosen, HWLOC_CPUBIND_THREAD) == 0 ||
           keel_fail(error, "cannot bind a rank to CPUs %s: %s", list, strerror(errno));
}

static void unbind(void)
{
    hwloc_set_cpubind(topology, hwloc_topology_get_topology_cpuset(topology), HWLOC_CPUBIND_THREAD);
}

const struct binder keel_binder_v1 = {open_topology, count, arrange, bind_as, unbind};

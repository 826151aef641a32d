/* Explicit binding, and questions about the topology. Both need hwloc, which is in a module. */
#ifndef RUNTIME_LAUNCH_BINDING_H
#define RUNTIME_LAUNCH_BINDING_H

#include <keel/plugin.h>

enum level {
    LEVEL_UNSET,
    LEVEL_NONE,
    LEVEL_THREAD,
    LEVEL_CORE,
    LEVEL_L1_CACHE,
    LEVEL_L2_CACHE,
    LEVEL_L3_CACHE,
    LEVEL_NUMA,
    LEVEL_PACKAGE,
};

struct binding {
    enum level bind_to;
    enum level map_by;
    enum level rank_by;   /* cores and threads number ranks in a row, larger objects in turn */
    int ranks_per_object; /* so many ranks in a row go to each object of `map_by`; 0 is 1 */
    int cpus_per_rank;    /* 0 if not given */
    bool counts_threads;  /* a "CPU" above and below is a hardware thread, not a core */
    const char *cpu_set;  /* a list such as "0-3,8", or empty */
    bool report;
};

struct binder {
    /* Reads the topology, as far as the calling process may use it. `binding` must last. */
    bool (*open)(const struct binding *binding, struct keel_error *error);

    /* How many objects of a level there are. */
    int (*count)(enum level level);

    /* Decides where each of so many ranks goes. Call it before `bind`. */
    bool (*arrange)(int rank_count, struct keel_error *error);

    /* Binds the calling process as that rank is to be bound, for its next child to inherit, and
     * lists the CPUs. `unbind` undoes it. */
    bool (*bind)(int local_rank, char *list, size_t list_size, struct keel_error *error);
    void (*unbind)(void);
};

__attribute__((visibility("default"))) extern const struct binder keel_binder_v1;

/* Whether ranks are to get anything but their parent's CPUs. */
static inline bool binds_ranks(const struct binding *binding)
{
    if (binding->bind_to != LEVEL_UNSET)
        return binding->bind_to != LEVEL_NONE;
    return binding->map_by > LEVEL_NONE || binding->cpus_per_rank > 0;
}

/* How many ranks this machine takes if no slots are given: at least 1, or 0 on failure. */
int count_capacity(const struct binding *binding, struct keel_error *error);

/* Loads the module and opens it. NULL on failure. */
const struct binder *open_binder(const struct binding *binding, struct keel_error *error);

#endif

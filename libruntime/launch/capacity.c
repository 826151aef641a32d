#include "launch/binding.h"

#include "launch/protocol.h"

#include <keel/os/cpus.h>

static int count_usable_cores(bool counts_threads)
{
    struct keel_cpus allowed;
    struct keel_cpus cores = {0};
    double quota = keel_os_cpu_quota();
    int count = 0;

    keel_os_allowed_cpus(&allowed);
    for (int cpu = 0; cpu < allowed.end && count < quota; cpu++) {
        if (!keel_has_cpu(&allowed, cpu))
            continue;

        int core = counts_threads ? cpu : keel_os_core_of(cpu);
        count += !keel_has_cpu(&cores, core);
        keel_add_cpu(&cores, core);
    }
    return count;
}

int count_capacity(const struct binding *binding, struct keel_error *error)
{
    enum level unit = binding->counts_threads ? LEVEL_THREAD : LEVEL_CORE;
    const struct binder *binder = NULL;
    int64_t count;

    if (binding->ranks_per_object > 0 || *binding->cpu_set || binds_ranks(binding)) {
        binder = open_binder(binding, error);
        if (!binder)
            return 0;
    }

    if (binding->ranks_per_object > 0)
        count = (int64_t)binding->ranks_per_object * binder->count(binding->map_by);
    else
        count = (binder ? binder->count(unit) : count_usable_cores(binding->counts_threads)) /
                (binding->cpus_per_rank > 0 ? binding->cpus_per_rank : 1);

    /* One past the limit is as good as any number, for being refused. */
    return count < 1 ? 1 : count > NODE_RANK_LIMIT ? NODE_RANK_LIMIT + 1 : (int)count;
}

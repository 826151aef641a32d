/* Decides how many ranks there are, and what each of them is given. */
#include "request.h"

#include "launch/protocol.h"

#include <keel/os/cpus.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static int count_objects(const struct binding *binding, enum level level)
{
    struct keel_error error;
    const struct binder *binder = open_binder(binding, &error);

    if (!binder)
        refuse("%s", error.text);
    return binder->count(level);
}

static int64_t default_rank_count(const struct request *request, const struct host *host)
{
    const struct binding *binding = &request->launch.plan.binding;
    enum level unit = binding->counts_threads ? LEVEL_THREAD : LEVEL_CORE;

    if (request->ranks_per_host > 0)
        return request->ranks_per_host;
    if (request->counts_by_objects)
        return (int64_t)binding->ranks_per_object * count_objects(binding, binding->map_by);
    if (host->slots > 0 || host->most_slots > 0)
        return host->slots > 0 ? host->slots : host->most_slots;

    int cores = *binding->cpu_set ? count_objects(binding, unit)
                                  : count_usable_cores(binding->counts_threads);
    return binding->cpus_per_rank > 0 ? cores / binding->cpus_per_rank : cores;
}

static int rank_count_of(const struct request *request, const struct section *section)
{
    int64_t count = section->rank_count > 0 ? section->rank_count : request->shared.rank_count;

    if (count == 0 && request->section_count == 1)
        count = default_rank_count(request, &request->hosts[0]);

    if (request->launch.plan.size + (count > 0 ? count : 1) > NODE_RANK_LIMIT)
        refuse("one host can run at most %d ranks", NODE_RANK_LIMIT);
    return count > 0 ? (int)count : 1;
}

/* Empty if mpiexec's own folder has been removed: the ranks then simply stay in it. */
static char *absolute_folder(const char *folder)
{
    if (folder && *folder == '/')
        return need(strdup(folder));

    char *current = getcwd(NULL, 0);
    if (!current && folder)
        refuse("cannot find the folder \"%s\": %s", folder, strerror(errno));

    char *path =
        format_text("%s%s%s", current ? current : "", folder ? "/" : "", folder ? folder : "");
    free(current);
    return path;
}

static struct application application_of(const struct request *request,
                                         const struct section *section)
{
    const struct section *shared = &request->shared;
    const char *folder = section->folder ? section->folder : shared->folder;
    const char *search_path = section->search_path ? section->search_path : shared->search_path;
    struct application application = {
        .arguments = section->command,
        .folder = absolute_folder(folder),
        .search_path = search_path ? search_path : "",
    };

    build_environment(&application.environment, &shared->variables, &section->variables);
    application.rank_count = rank_count_of(request, section);

    if (folder && find_variable(&application.environment, "PWD")) {
        char *assignment = format_text("PWD=%s", application.folder);

        set_variable(&application.environment, assignment);
        free(assignment);
    }
    return application;
}

static void show_map(const struct launch *launch)
{
    const struct plan *plan = &launch->plan;
    int rank = 0;

    for (int index = 0; index < plan->application_count; index++)
        for (int end = rank + plan->applications[index].rank_count; rank < end; rank++)
            say("mpiexec", "rank %d runs %s on %s", rank,
                plan->applications[index].arguments.items[0],
                launch->hosts[plan->node_of[rank]].name);
}

/* The ranks of a world share one daemon, so a job has one host. */
static const struct host *only_host(struct request *request)
{
    if (request->host_count == 0)
        add_this_host(request);

    for (int index = 0; index < request->host_count && request->host_count > 1; index++)
        if (!request->hosts[index].is_here)
            refuse("no installed launcher reaches the host \"%s\" beside another; name only this "
                   "machine (see keel-info)",
                   request->hosts[index].name);
    return &request->hosts[0];
}

void lay_out_job(struct request *request)
{
    struct plan *plan = &request->launch.plan;
    const struct host *host = only_host(request);

    request->launch.hosts = host;
    request->launch.host_count = 1;

    plan->application_count = request->section_count;
    plan->applications = need(calloc((size_t)request->section_count, sizeof *plan->applications));
    for (int index = 0; index < request->section_count; index++) {
        plan->applications[index] = application_of(request, &request->sections[index]);
        plan->size += plan->applications[index].rank_count;
    }
    plan->node_of = need(calloc((size_t)plan->size, sizeof *plan->node_of));

    if (host->most_slots > 0 && plan->size > host->most_slots)
        refuse("the job has %d ranks, but %s has max_slots=%d", plan->size, host->name,
               host->most_slots);
    if (plan->stdin_rank >= plan->size)
        refuse("--stdin names rank %d, but the job has %d ranks", plan->stdin_rank, plan->size);

    if (plan->universe_size == 0)
        plan->universe_size = host->slots > plan->size ? host->slots : plan->size;
    if (plan->universe_size < plan->size)
        refuse("--usize is %d, but the job has %d ranks", plan->universe_size, plan->size);

    if (request->shows_map)
        show_map(&request->launch);
}

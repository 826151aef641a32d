/* Decides how many ranks there are, and what each of them is given. */
#include "request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static void add_all(struct texts *texts, const struct texts *more)
{
    for (int index = 0; index < more->count; index++)
        add_text(texts, more->items[index]);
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
    application.inherits_all = inherits_all(&shared->variables, &section->variables);
    add_all(&application.named, &shared->variables.changes);
    add_all(&application.named, &section->variables.changes);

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

/* A host that --host names without slots has those that the hostfile or the allocation gives. */
static void inherit_slots(struct share *chosen, struct share *offered)
{
    for (struct share *share = chosen; share; share = share->hh.next) {
        struct share *offer;

        HASH_FIND_PTR(offered, &share->machine, offer);
        if (offer && !share->has_count)
            share->slots = offer->slots;
    }
}

static void choose_hosts(struct request *request)
{
    struct share **shared = &request->shared.hosts;

    if (!*shared)
        *shared = read_allocation(request);

    struct share *fallback = *shared;
    for (int index = 0; index < request->section_count; index++) {
        struct section *section = &request->sections[index];

        inherit_slots(section->hosts, *shared);
        if (!section->hosts && !fallback)
            add_host(request, &fallback, "this machine", "localhost", 0);

        section->hosts = section->hosts ? section->hosts : fallback;
        fallback = fallback ? fallback : section->hosts;
    }
}

/* Only the hosts that get ranks are started. */
static void number_nodes(struct request *request)
{
    struct launch *launch = &request->launch;

    launch->hosts = need(calloc(HASH_COUNT(request->machines) + 1, sizeof *launch->hosts));
    for (struct machine *machine = request->machines; machine; machine = machine->hh.next) {
        machine->node = machine->load > 0 ? launch->host_count++ : -1;
        if (machine->load > 0)
            launch->hosts[machine->node] = machine->host;
    }
}

static void complete_layout(struct request *request, struct machine **machine_of)
{
    struct plan *plan = &request->launch.plan;

    plan->node_of = need(calloc((size_t)plan->size, sizeof *plan->node_of));
    for (int rank = 0; rank < plan->size; rank++)
        plan->node_of[rank] = machine_of[rank]->node;

    if (plan->stdin_rank >= plan->size)
        refuse("--stdin names rank %d, but the job has %d ranks", plan->stdin_rank, plan->size);

    if (plan->universe_size == 0) {
        int slots = count_known_slots(request->sections[0].hosts);

        plan->universe_size = slots > plan->size ? slots : plan->size;
    }
    if (plan->universe_size < plan->size)
        refuse("--usize is %d, but the job has %d ranks", plan->universe_size, plan->size);

    if (request->shows_map)
        show_map(&request->launch);
}

static void lay_out_again(void *context, const int *capacities)
{
    struct request *request = context;

    for (struct machine *machine = request->machines; machine; machine = machine->hh.next)
        if (machine->node >= 0)
            machine->capacity = capacities[machine->node];

    struct machine **machine_of = map_ranks(request);
    complete_layout(request, machine_of);
    free(machine_of);
}

void lay_out_job(struct request *request)
{
    struct plan *plan = &request->launch.plan;

    plan->application_count = request->section_count;
    plan->applications = need(calloc((size_t)request->section_count, sizeof *plan->applications));
    for (int index = 0; index < request->section_count; index++)
        plan->applications[index] = application_of(request, &request->sections[index]);

    choose_hosts(request);
    struct machine **machine_of = map_ranks(request);
    number_nodes(request);

    /* The guess is the least that a host can take, so it has used every host that may be needed. */
    if (request->is_guessing) {
        request->launch.lay_out = lay_out_again;
        request->launch.context = request;
    } else {
        complete_layout(request, machine_of);
    }
    free(machine_of);
}

/* Chooses each branch's launcher and range, and starts it. */
#include "launch/tree.h"

#include "daemon/daemon.h"
#include "relay/relay.h"

#include <keel/core/log.h>
#include <keel/core/paths.h>
#include <keel/core/plugins.h>
#include <keel/core/settings.h>

#include <stdlib.h>
#include <unistd.h>

static struct branch *add_branch(struct tree *tree, int node)
{
    const struct place *place = &tree->place;

    if (!tree->branches)
        tree->branches = need(calloc((size_t)(place->end - place->node), sizeof *tree->branches));

    struct branch *branch = &tree->branches[tree->branch_count++];
    *branch = (struct branch){
        .tree = tree,
        .node = node,
        .end = node + 1,
        .host = &place->hosts[node - place->node],
    };
    return branch;
}

void graft_daemon(struct tree *tree, struct keel_stream stream)
{
    struct branch *branch = add_branch(tree, tree->place.node);

    branch->stream = stream;
    branch->launcher_name = "local";
    branch->is_direct = true;
}

static struct keel_destination destination_of(const struct branch *branch,
                                              const char *const *command)
{
    return (struct keel_destination){
        .size = sizeof(struct keel_destination),
        .host = branch->host->name,
        .is_here = branch->host->is_here,
        .command = command,
        .serve = serve_launcher,
        .user = branch->host->user,
        .port = branch->host->port,
        .outage_seconds = branch->tree->place.outage_milliseconds / 1000 + 1,
    };
}

static bool find_launcher(struct branch *branch, const char *const *command,
                          struct keel_error *error)
{
    struct keel_destination destination = destination_of(branch, command);
    const struct keel_candidate *candidates;
    size_t count;

    if (!keel_select_plugins("launcher", &candidates, &count, error))
        return false;

    for (const struct keel_candidate *each = candidates; each < candidates + count; each++) {
        if (each->remote && !each->requested && destination.is_here)
            continue;

        branch->launcher_name = each->name;
        branch->is_direct = destination.is_here && !each->remote;
        branch->launcher = keel_load_plugin(each, error);
        if (branch->launcher && branch->launcher->reaches(&destination))
            return true;
        if (!branch->launcher && each->requested)
            return false;
        if (!branch->launcher)
            keel_notice("%s", error->text);
    }

    keel_fail(error, "no installed launcher reaches the host \"%s\"; %s (see keel-info)",
              destination.host,
              destination.is_here ? "install the launcher \"local\", or check KEEL_LAUNCHER"
                                  : "install one that does, or check KEEL_LAUNCHER");
    return false;
}

/* This machine is never reached by way of another. */
static void widen(struct branch *branch, int width)
{
    while (branch->end - branch->node < width && branch->end < branch->tree->place.end &&
           !branch->host[branch->end - branch->node].is_here)
        branch->end++;
}

static bool divide_nodes(struct tree *tree, const char *const *command, struct keel_error *error)
{
    int first = tree->place.node + tree->branch_count;
    int fanout = (int)keel_number_setting("launch.fanout");
    int remote_count = 0;

    for (int node = first; node < tree->place.end; node++)
        remote_count += !tree->place.hosts[node - tree->place.node].is_here;

    for (int node = first; node < tree->place.end;) {
        struct branch *branch = add_branch(tree, node);

        if (!find_launcher(branch, command, error))
            return false;
        if (KEEL_HAS(branch->launcher, nests))
            widen(branch, (remote_count + fanout - 1) / fanout);
        node = branch->end;
    }
    return true;
}

static bool start_branches(struct tree *tree, bool direct, const char *const *command,
                           struct keel_error *error)
{
    for (struct branch *branch = tree->branches; branch < tree->branches + tree->branch_count;
         branch++) {
        struct keel_destination destination = destination_of(branch, command);

        if (!branch->launcher || branch->is_direct != direct)
            continue;

        keel_log("launcher", KEEL_LOG_DEBUG, "starting %s through %s, with %d hosts below it",
                 destination.host, branch->launcher_name, branch->end - branch->node - 1);
        if (!branch->launcher->start(&destination, &branch->stream, error))
            return false;
    }
    return true;
}

/* The fork comes first, so that it inherits neither the other streams nor the raised limit. */
static bool start_all(struct tree *tree, const char *const *command, struct keel_error *error)
{
    if (!start_branches(tree, true, command, error))
        return false;

    raise_descriptor_limit();
    return start_branches(tree, false, command, error);
}

bool grow_tree(struct tree *tree, struct keel_error *error)
{
    const char *prefix = tree->place.prefix;
    char *program = *prefix ? format_text("%s/bin/mpiexec", prefix)
                            : format_text("%s/mpiexec", keel_folder(KEEL_BINDIR));
    const char *const command[] = {program, RELAY_OPTION, NULL};
    int older_count = tree->branch_count;
    bool has_grown = divide_nodes(tree, command, error) && start_all(tree, command, error);

    while (!has_grown && tree->branch_count > older_count)
        kill_carrier(&tree->branches[--tree->branch_count]);
    free(program);
    return has_grown;
}

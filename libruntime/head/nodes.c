#include "head/nodes.h"

#include "daemon/daemon.h"

#include <keel/core/log.h>
#include <keel/core/paths.h>
#include <keel/core/plugins.h>

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

enum {
    NOISE_SHOWN = 600
};

static struct keel_destination destination_of(const struct host *host)
{
    static const char *command[] = {NULL, DAEMON_OPTION, NULL};

    if (!command[0])
        command[0] = format_text("%s/mpiexec", keel_folder(KEEL_BINDIR));

    return (struct keel_destination){
        .size = sizeof(struct keel_destination),
        .host = host->name,
        .is_here = host->is_here,
        .command = command,
        .serve = serve_launcher,
    };
}

static bool find_launcher(struct node *node, struct keel_error *error)
{
    struct keel_destination destination = destination_of(node->host);
    const struct keel_candidate *candidates;
    size_t count;

    if (!keel_select_plugins("launcher", &candidates, &count, error))
        return false;

    for (const struct keel_candidate *each = candidates; each < candidates + count; each++) {
        if (each->remote && !each->requested && destination.is_here)
            continue;

        node->launcher = keel_load_plugin(each, error);
        if (node->launcher && node->launcher->reaches(&destination))
            return true;
        if (!node->launcher && each->requested)
            return false;
        if (!node->launcher)
            keel_notice("%s", error->text);
    }

    return keel_fail(error, "no installed launcher reaches the host \"%s\"; %s (see keel-info)",
                     destination.host,
                     destination.is_here ? "install the launcher \"local\", or check KEEL_LAUNCHER"
                                         : "install one that does, or name only this machine");
}

static bool start_each(struct node *nodes, int count, struct keel_error *error)
{
    for (int index = 0; index < count; index++)
        if (!find_launcher(&nodes[index], error))
            return false;

    for (int index = 0; index < count; index++) {
        struct keel_destination destination = destination_of(nodes[index].host);

        if (!nodes[index].launcher->start(&destination, &nodes[index].stream, error))
            return false;
    }
    return true;
}

struct node *start_nodes(const struct launch *launch, struct keel_error *error)
{
    struct node *nodes = need(calloc((size_t)launch->host_count, sizeof *nodes));

    for (int index = 0; index < launch->host_count; index++)
        nodes[index].host = &launch->hosts[index];

    if (start_each(nodes, launch->host_count, error))
        return nodes;
    free(nodes);
    return NULL;
}

int reap_node(struct node *node)
{
    pid_t process = node->stream.process;
    int status = 0;

    if (process <= 0)
        return status;

    /* A process that is exiting already keeps its own status. */
    if (!node->is_done)
        kill(process, SIGKILL);

    while (waitpid(process, &status, 0) < 0 && errno == EINTR)
        continue;
    node->stream.process = 0;
    return status;
}

int explain_loss(const struct node *node, int wait_status, struct keel_error *error)
{
    const struct buffer *noise = &node->channel.received;
    const char *host = node->host->name;

    if (node->channel.marker && noise->size > 0) {
        int length = noise->size < NOISE_SHOWN ? (int)noise->size : NOISE_SHOWN;

        keel_fail(error, "the daemon on %s did not start; the launcher said: %.*s", host, length,
                  buffer_data(noise));
    } else if (node->channel.misbehaved) {
        keel_fail(error, "the daemon on %s sent a message that makes no sense", host);
    } else if (WIFSIGNALED(wait_status)) {
        keel_fail(error, "the daemon on %s was killed by %s", host,
                  signal_name(WTERMSIG(wait_status)));
        return 128 + WTERMSIG(wait_status);
    } else {
        keel_fail(error, "the daemon on %s exited early, with status %d", host,
                  WEXITSTATUS(wait_status));
    }
    return EXIT_FAILURE;
}

#include "head/roster.h"

#include "launch/protocol.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct roster roster;

void open_roster(const struct launch *launch)
{
    const struct plan *plan = &launch->plan;
    const struct application *application = plan->applications;
    int end = application->rank_count;

    roster.size = plan->size;
    roster.processes = need(calloc((size_t)plan->size, sizeof *roster.processes));
    roster.ended = need(calloc(((size_t)plan->size + 7) / 8, 1));

    for (int rank = 0; rank < plan->size; rank++) {
        if (rank == end)
            end += (++application)->rank_count;
        roster.processes[rank].host_name = launch->hosts[plan->node_of[rank]].name;
        roster.processes[rank].executable_name = application->arguments.items[0];
    }
}

int take_rank(struct message *message)
{
    message->malformed |= roster.size == 0;
    return take_number(message, 0, roster.size - 1);
}

bool rank_has_ended(int rank)
{
    return roster.ended[rank / 8] >> rank % 8 & 1;
}

bool rank_is_running(int rank)
{
    return roster.size > 0 && roster.processes[rank].pid != 0 && !rank_has_ended(rank);
}

/* Most ranks run the same program, so they share its text. */
static const char *keep_path(const char *path)
{
    static struct texts paths;

    for (int index = 0; index < paths.count; index++)
        if (strcmp(paths.items[index], path) == 0)
            return paths.items[index];

    add_text(&paths, path);
    return paths.items[paths.count - 1];
}

bool update_roster(struct message *message)
{
    int rank = take_rank(message);
    int pid = message->type != STREAM_EXITED ? take_number(message, 2, INT32_MAX) : 0;
    const char *path = message->type == STREAM_JOINED ? take_text(message, PATH_MAX) : "";

    if (message->malformed)
        return false;

    MPIR_PROCDESC *process = &roster.processes[rank];
    roster.running -= rank_is_running(rank);
    roster.started += pid && !process->pid;

    if (pid)
        process->pid = pid;
    else
        roster.ended[rank / 8] |= (unsigned char)(1 << rank % 8);
    if (*path)
        process->executable_name = keep_path(path);

    roster.running += rank_is_running(rank);
    return true;
}

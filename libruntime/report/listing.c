#include "report/listing.h"

#include "head/roster.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

static void write_row(struct buffer *text, const struct findings *findings, int rank,
                      int host_width)
{
    const MPIR_PROCDESC *process = &roster.processes[rank];
    const struct keel_state *state = findings->ranks[rank].state;
    size_t start = text->size;

    write_text(text, "\n%5d  %-*s %8d  ", rank, host_width, process->host_name, process->pid);
    if (state)
        write_text(text, "%8" PRIu64 " %7" PRIu64 " %10" PRIu64 "  ", state->receives, state->sends,
                   state->unexpected);
    else
        write_text(text, "%8s %7s %10s  ", "-", "-", "-");

    int indent = (int)(text->size - start - 1);
    if (!state || state->wait_count == 0)
        write_standing(text, &findings->ranks[rank]);

    for (int index = 0; state && index < state->wait_count; index++) {
        if (index > 0)
            write_text(text, "\n%*sanother thread ", indent, "");
        write_wait(text, &state->waits[index],
                   (struct viewpoint){rank, findings->size, DETAIL_EXACT});
    }
}

void write_listing(struct buffer *text, const struct findings *findings)
{
    size_t host_width = strlen("HOST");

    for (int rank = 0; rank < findings->size; rank++)
        host_width = MAX(host_width, strlen(roster.processes[rank].host_name));

    write_text(text, "%5s  %-*s %8s  %8s %7s %10s  %s", "RANK", (int)host_width, "HOST", "PID",
               "RECEIVES", "SENDS", "UNEXPECTED", "STATE");
    for (int rank = 0; rank < findings->size; rank++)
        write_row(text, findings, rank, (int)host_width);
}

#include "report/phrases.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    RANGES_SHOWN = 6
};

void write_text(struct buffer *text, const char *format, ...)
{
    va_list arguments;
    char *words;

    va_start(arguments, format);
    int length = vasprintf(&words, format, arguments);
    va_end(arguments);

    if (length < 0)
        exit_for_lack_of_memory();
    buffer_add(text, words, (size_t)length);
    free(words);
}

void write_name(struct buffer *text, const char *name)
{
    for (; *name; name++)
        buffer_add(text, iscntrl((unsigned char)*name) ? "?" : name, 1);
}

const char *finish_text(struct buffer *text)
{
    buffer_add(text, "", 1);
    return need(text->broken ? NULL : buffer_data(text));
}

void write_ranks(struct buffer *text, const int *ranks, int count)
{
    int first = 0;

    write_text(text, count == 1 ? "rank " : "ranks ");
    for (int ranges = 0; first < count && ranges < RANGES_SHOWN; ranges++) {
        int last = first;

        while (last + 1 < count && ranks[last + 1] == ranks[last] + 1)
            last++;

        write_text(text, "%s%d", ranges ? "," : "", ranks[first]);
        if (last > first)
            write_text(text, "-%d", ranks[last]);
        first = last + 1;
    }
    if (first < count)
        write_text(text, ",... (%d in all)", count);
}

void write_comm(struct buffer *text, const struct keel_comm_label *comm)
{
    if (*comm->name)
        write_name(text, comm->name);
    else
        write_text(text, "an unnamed communicator of %d", comm->size);
}

/* The shorter way round. */
static int distance_to(int peer, struct viewpoint viewpoint)
{
    int ahead = (peer - viewpoint.rank + viewpoint.job_size) % viewpoint.job_size;

    return ahead > viewpoint.job_size / 2 ? ahead - viewpoint.job_size : ahead;
}

static void write_peer(struct buffer *text, int peer, struct viewpoint viewpoint)
{
    if (peer == KEEL_ANY)
        write_text(text, "any rank");
    else if (peer == KEEL_OTHER_JOB)
        write_text(text, "another job");
    else if (viewpoint.detail == DETAIL_RELATIVE)
        write_text(text, "rank%+d", distance_to(peer, viewpoint));
    else
        write_text(text, "rank %d", peer);
}

static void write_address(struct buffer *text, const struct keel_envelope *envelope)
{
    if (envelope->tag == KEEL_ANY)
        write_text(text, " with any tag on ");
    else
        write_text(text, " with tag %d on ", envelope->tag);
    write_comm(text, &envelope->comm);
}

void write_origin(struct buffer *text, const struct keel_envelope *envelope,
                  struct viewpoint viewpoint)
{
    write_text(text, "from ");
    write_peer(text, envelope->peer, viewpoint);
    write_address(text, envelope);
}

void write_wait(struct buffer *text, const struct keel_wait *wait, struct viewpoint viewpoint)
{
    write_text(text, "in MPI_%s", wait->call);
    if (viewpoint.detail == DETAIL_BRIEF || wait->kind == KEEL_WAIT_OTHER)
        return;

    write_text(text, ", waiting for ");
    if (wait->kind == KEEL_WAIT_RECEIVE) {
        write_text(text, "a message ");
        write_origin(text, &wait->envelope, viewpoint);
    } else if (wait->kind == KEEL_WAIT_SEND) {
        write_peer(text, wait->envelope.peer, viewpoint);
        write_text(text, " to receive %" PRIu64 " bytes", wait->envelope.size);
        write_address(text, &wait->envelope);
    } else if (wait->kind == KEEL_WAIT_PEER) {
        write_peer(text, wait->envelope.peer, viewpoint);
    } else if (wait->kind == KEEL_WAIT_LOCK) {
        write_text(text, "the lock of ");
        write_peer(text, wait->envelope.peer, viewpoint);
        write_text(text, " on ");
        write_comm(text, &wait->envelope.comm);
    } else {
        write_text(text, "collective call %" PRIu64 " (MPI_%s) on ", wait->collective.number,
                   wait->collective.name);
        write_comm(text, &wait->envelope.comm);
    }

    if (wait->has_alternatives)
        write_text(text, ", or for another request");
}

void write_standing(struct buffer *text, const struct testimony *testimony)
{
    static const char *const words[] = {
        [STANDING_UNKNOWN] = "its host does not answer",
        [STANDING_ASKED] = "does not answer",
        [STANDING_BEFORE_INIT] = "running; has not called MPI_Init",
        [STANDING_IN_INIT] = "starting MPI, waiting for the other ranks or a debugger",
        [STANDING_FINALIZED] = "running; has finalized MPI",
        [STANDING_STOPPED] = "stopped",
        [STANDING_ENDED] = "ended",
    };
    enum standing standing = testimony->standing;

    write_text(text, "%s", testimony->state ? "running" : words[standing]);
    if (*testimony->last_call && (standing == STANDING_ASKED || standing == STANDING_STOPPED))
        write_text(text, "; its latest call is MPI_%s", testimony->last_call);
}

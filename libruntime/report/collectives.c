#include "report/collectives.h"

#include "report/groups.h"

#include <inttypes.h>
#include <string.h>

/* One call on one of the question's communicators. */
struct occasion {
    int comm;
    uint64_t number;
    bool is_for_all; /* the job's ranks */
};

/* NULL if the rank is no member. */
static const struct keel_history *history_of(const struct findings *findings, int rank, int comm)
{
    const struct keel_state *state = findings->ranks[rank].state;

    if (!state || comm >= state->history_count || !state->histories[comm].is_member)
        return NULL;
    return &state->histories[comm];
}

/* NULL if the rank has not made the call, or no longer remembers it. */
static const struct keel_collective_call *call_of(const struct findings *findings, int rank,
                                                  struct occasion occasion)
{
    const struct keel_history *history = history_of(findings, rank, occasion.comm);
    size_t place = occasion.number % KEEL_HISTORY_LENGTH;

    return history && history->calls[place].number == occasion.number ? &history->calls[place]
                                                                      : NULL;
}

static bool calls_differ(const struct findings *findings, struct occasion occasion)
{
    const struct keel_collective_call *first = NULL;

    for (int rank = 0; rank < findings->size; rank++) {
        const struct keel_collective_call *call = call_of(findings, rank, occasion);

        first = first ? first : call;
        if (call && (strcmp(call->name, first->name) != 0 || call->root != first->root ||
                     call->size != first->size))
            return true;
    }
    return false;
}

static void write_call(struct buffer *text, const struct findings *findings,
                       struct viewpoint viewpoint, const void *context)
{
    const struct occasion *occasion = context;
    const struct keel_history *history = history_of(findings, viewpoint.rank, occasion->comm);
    const struct keel_collective_call *call = call_of(findings, viewpoint.rank, *occasion);

    if (occasion->is_for_all && findings->ranks[viewpoint.rank].standing == STANDING_ENDED)
        write_text(text, "ended, so this call or an earlier one was skipped or differed");
    if (history && history->count < occasion->number)
        write_text(text, "not called yet");
    if (!call)
        return;

    write_text(text, "MPI_%s", call->name);
    if (call->size > 0 && viewpoint.detail != DETAIL_BRIEF)
        write_text(text, " of %" PRIu64 " bytes", call->size);
    if (call->root != KEEL_ANY && viewpoint.detail != DETAIL_BRIEF)
        write_text(text, " with root %d", call->root);
}

/* The wait for the earliest call on the communicator, or NULL. */
static const struct keel_wait *earliest_wait(const struct findings *findings, uint64_t context)
{
    const struct keel_wait *earliest = NULL;

    for (int rank = 0; rank < findings->size; rank++) {
        const struct keel_state *state = findings->ranks[rank].state;

        for (int index = 0; state && index < state->wait_count; index++) {
            const struct keel_wait *wait = &state->waits[index];

            if (wait->kind == KEEL_WAIT_COLLECTIVE && wait->envelope.comm.context == context &&
                (!earliest || wait->collective.number < earliest->collective.number))
                earliest = wait;
        }
    }
    return earliest;
}

static void write_faults_on(struct buffer *text, const struct findings *findings, int comm)
{
    const struct keel_wait *wait = earliest_wait(findings, findings->question.contexts[comm]);

    if (!wait)
        return;

    /* An earlier mismatch may have let all ranks through. */
    uint64_t last = wait->collective.number;
    struct occasion occasion = {
        .comm = comm,
        .number = last > KEEL_HISTORY_LENGTH ? last - KEEL_HISTORY_LENGTH : 1,
        .is_for_all = wait->envelope.comm.size == findings->size,
    };
    while (occasion.number < last && !calls_differ(findings, occasion))
        occasion.number++;

    write_text(text, "\n  %scollective call %" PRIu64 " on ",
               calls_differ(findings, occasion) ? "the ranks differ in " : "", occasion.number);
    write_comm(text, &wait->envelope.comm);
    write_text(text, ":");
    write_groups(text, "    ", findings, write_call, &occasion);
}

void write_collective_faults(struct buffer *text, const struct findings *findings)
{
    for (int comm = 0; comm < findings->question.context_count; comm++)
        write_faults_on(text, findings, comm);
}

struct laggards find_laggards(const struct findings *findings)
{
    struct laggards laggards;

    for (int comm = 0; comm < KEEL_HISTORY_LIMIT; comm++) {
        uint64_t fewest = UINT64_MAX;

        laggards.ranks[comm] = KEEL_ANY;
        for (int rank = 0; rank < findings->size; rank++) {
            const struct keel_history *history = history_of(findings, rank, comm);

            if (history && history->count < fewest) {
                fewest = history->count;
                laggards.ranks[comm] = rank;
            }
        }
    }
    return laggards;
}

int find_absentee(const struct findings *findings, const struct laggards *laggards,
                  const struct keel_wait *wait)
{
    for (int comm = 0; comm < findings->question.context_count; comm++) {
        int rank = laggards->ranks[comm];

        if (findings->question.contexts[comm] == wait->envelope.comm.context && rank != KEEL_ANY &&
            history_of(findings, rank, comm)->count < wait->collective.number)
            return rank;
    }
    return KEEL_ANY;
}

#include "report/diagnosis.h"

#include "report/collectives.h"
#include "report/groups.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    CYCLE_SHOWN = 8
};

/* What the rank's first thread waits for, or NULL if it has ended. */
static const struct keel_wait *wait_of(const struct findings *findings, int rank)
{
    const struct keel_state *state = findings->ranks[rank].state;

    return state ? &state->waits[0] : NULL;
}

static void write_waits(struct buffer *text, const struct findings *findings,
                        struct viewpoint viewpoint, const void *unused)
{
    const struct testimony *testimony = &findings->ranks[viewpoint.rank];

    (void)unused;
    if (!testimony->state)
        write_standing(text, testimony);

    for (int index = 0; testimony->state && index < testimony->state->wait_count; index++) {
        write_text(text, index > 0 ? "; another thread " : "");
        write_wait(text, &testimony->state->waits[index], viewpoint);
    }
}

/* For each rank, one that it waits for, or a negative number. */
static int *find_awaited(const struct findings *findings)
{
    int *awaited = need(calloc((size_t)findings->size, sizeof *awaited));
    struct laggards laggards = find_laggards(findings);

    for (int rank = 0; rank < findings->size; rank++) {
        const struct keel_wait *wait = wait_of(findings, rank);

        if (!wait || wait->kind == KEEL_WAIT_OTHER || wait->kind == KEEL_WAIT_LOCK)
            awaited[rank] = KEEL_ANY;
        else if (wait->kind == KEEL_WAIT_COLLECTIVE)
            awaited[rank] = find_absentee(findings, &laggards, wait);
        else
            awaited[rank] = wait->envelope.peer;
    }
    return awaited;
}

/* A rank that lies on a cycle, or KEEL_ANY. */
static int find_cycle(const int *awaited, int size)
{
    int *walk_of = need(calloc((unsigned)size, sizeof *walk_of)); /* which reached it, from 1 */
    int found = KEEL_ANY;

    for (int start = 0; start < size && found == KEEL_ANY; start++) {
        int rank = start;

        for (; rank >= 0 && !walk_of[rank]; rank = awaited[rank])
            walk_of[rank] = start + 1;
        if (rank >= 0 && walk_of[rank] == start + 1)
            found = rank;
    }
    free(walk_of);
    return found;
}

static void write_cycle(struct buffer *text, const struct findings *findings)
{
    int *awaited = find_awaited(findings);
    int first = find_cycle(awaited, findings->size);
    int length = 1;

    if (first != KEEL_ANY) {
        write_text(text, "\n  the cycle: rank %d", first);
        for (int rank = awaited[first]; rank != first; rank = awaited[rank]) {
            if (++length <= CYCLE_SHOWN || awaited[rank] == first)
                write_text(text, " -> %d", rank);
            else if (length == CYCLE_SHOWN + 1)
                write_text(text, " -> ...");
        }
        write_text(text, " -> %d", first);
        if (length > CYCLE_SHOWN)
            write_text(text, " (%d ranks)", length);
    }
    free(awaited);
}

/* A rank that waits for just such a message from its sender, or KEEL_ANY. */
static int find_addressee(const struct findings *findings, const int *waiter_for,
                          const struct keel_envelope *message)
{
    int waiter = message->peer >= 0 ? waiter_for[message->peer] : KEEL_ANY;

    if (waiter == KEEL_ANY || keel_count_misfits(&wait_of(findings, waiter)->envelope, message) > 0)
        return KEEL_ANY;
    return waiter;
}

static const char *name_misfit(const struct keel_envelope *wanted,
                               const struct keel_envelope *message)
{
    if (wanted->comm.context != message->comm.context)
        return "communicator";
    return wanted->tag != KEEL_ANY && wanted->tag != message->tag ? "tag" : "source";
}

static void write_near_miss(struct buffer *text, const struct findings *findings,
                            struct viewpoint viewpoint, const void *waiter_for)
{
    const struct keel_state *state = findings->ranks[viewpoint.rank].state;

    if (!state || !state->has_stray)
        return;

    const struct keel_envelope *wanted = &state->waits[0].envelope;
    bool is_near =
        state->waits[0].kind == KEEL_WAIT_RECEIVE && keel_count_misfits(wanted, &state->stray) == 1;
    int addressee = find_addressee(findings, waiter_for, &state->stray);
    if (!is_near && addressee == KEEL_ANY)
        return;

    write_text(text, "an unmatched message");
    if (viewpoint.detail != DETAIL_BRIEF) {
        write_text(text, " of %" PRIu64 " bytes ", state->stray.size);
        write_origin(text, &state->stray, viewpoint);
    }

    if (is_near)
        write_text(text, " would fit, but for its %s", name_misfit(wanted, &state->stray));
    else if (viewpoint.detail == DETAIL_EXACT)
        write_text(text, " would fit the receive of rank %d", addressee);
    else
        write_text(text, " would fit another rank's receive");
}

static void write_near_misses(struct buffer *text, const struct findings *findings)
{
    int *waiter_for = need(malloc((size_t)findings->size * sizeof *waiter_for)); /* by sender */

    for (int rank = 0; rank < findings->size; rank++)
        waiter_for[rank] = KEEL_ANY;

    for (int rank = 0; rank < findings->size; rank++) {
        const struct keel_wait *wait = wait_of(findings, rank);

        if (wait && wait->kind == KEEL_WAIT_RECEIVE && wait->envelope.peer >= 0)
            waiter_for[wait->envelope.peer] = rank;
    }

    write_groups(text, "  at ", findings, write_near_miss, waiter_for);
    free(waiter_for);
}

void write_diagnosis(struct buffer *text, const struct findings *findings)
{
    write_groups(text, "  ", findings, write_waits, NULL);
    write_cycle(text, findings);
    write_near_misses(text, findings);
    write_collective_faults(text, findings);
}

#include "head/deadlock.h"

#include "head/inquiry.h"
#include "report/diagnosis.h"

#include <keel/core/settings.h>

#include <string.h>

enum {
    CONFIRMATION_MILLISECONDS = 100
};

/* Each count only grows, so equal sums mean that none has moved. */
struct sums {
    uint64_t stuck;
    uint64_t sent;
    uint64_t received;
    uint64_t steps;
};

static bool is_stalled;
static bool is_inquiring; /* or has reported */
static struct event *timer;
static void (*on_found)(void);

/* From the first inquiry, or all zero. */
static struct sums suspicion;
static struct keel_question next_question;

/* False if some rank may go on, or a packet is on its way. */
static bool add_up(const struct findings *findings, bool must_have_looked, struct sums *sums)
{
    *sums = (struct sums){0};

    for (int rank = 0; rank < findings->size; rank++) {
        const struct keel_state *state = findings->ranks[rank].state;

        if (findings->ranks[rank].standing == STANDING_ENDED)
            continue;
        if (!state || !state->is_stuck || (must_have_looked && !state->has_looked))
            return false;

        sums->stuck++;
        sums->sent += state->packets_sent;
        sums->received += state->packets_received;
        sums->steps += state->steps;
    }
    return sums->stuck > 0 && sums->sent == sums->received;
}

static void ask_about(uint64_t context)
{
    struct keel_question *question = &next_question;

    for (int index = 0; index < question->context_count; index++)
        if (question->contexts[index] == context)
            return;
    if (question->context_count < KEEL_HISTORY_LIMIT)
        question->contexts[question->context_count++] = context;
}

static void ask_about_collectives(const struct findings *findings)
{
    for (int rank = 0; rank < findings->size; rank++) {
        const struct keel_state *state = findings->ranks[rank].state;

        for (int index = 0; state && index < state->wait_count; index++)
            if (state->waits[index].kind == KEEL_WAIT_COLLECTIVE)
                ask_about(state->waits[index].envelope.comm.context);
    }
}

static void report(const struct findings *findings)
{
    struct buffer text = {0};

    write_diagnosis(&text, findings);
    say("mpiexec", "deadlock: every rank has waited for %s, and nothing is on its way:%s",
        keel_text_setting("deadlock.delay"), finish_text(&text));
    buffer_free(&text);
    on_found();
}

static void on_findings(const struct findings *findings, void *context)
{
    bool is_second = suspicion.stuck > 0;
    struct sums sums;
    bool is_stuck = add_up(findings, is_second, &sums) && is_stalled;

    (void)context;
    if (is_stuck && is_second && memcmp(&sums, &suspicion, sizeof sums) == 0) {
        report(findings);
        return;
    }

    is_inquiring = false;
    next_question = (struct keel_question){0};
    if (is_stuck && !is_second) {
        suspicion = sums;
        ask_about_collectives(findings);
        start_timer(timer, CONFIRMATION_MILLISECONDS);
    } else {
        suspicion = (struct sums){0};
        start_timer(timer, keel_number_setting("deadlock.delay") / 1000000);
    }
}

static void on_timer(int descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    (void)context;

    if (!is_stalled || is_inquiring)
        return;
    is_inquiring = true;
    inquire(next_question, on_findings, NULL);
}

void note_stall(bool is_whole_job, void (*found)(void))
{
    is_stalled = is_whole_job;
    on_found = found;
    suspicion = (struct sums){0};

    if (!timer)
        timer = new_timer(on_timer, NULL);
    start_timer(timer, 0);
}

#include "tool/witness.h"

#include "coll/history.h"
#include "engine/blocked.h"
#include "engine/foreign.h"
#include "engine/match.h"
#include "engine/observation.h"
#include "rma/order.h"

/* Asking whether a wait is for an operation may take as long as the wait's list of requests. */
#define TRIAL_LIMIT 4096

/* A search for what one thread waits for. */
struct search {
    const struct blocked_thread *thread;
    struct keel_wait *wait;
    int trials;
    bool is_sure;
};

static bool has_threads;

void witness_note_threads(void)
{
    has_threads = true;
}

static struct keel_comm_label label_of(const struct comm *comm)
{
    struct keel_comm_label label = {
        .context = comm->context,
        .size = comm->size + (comm_is_inter(comm) ? comm->peers->size : 0),
    };
    const struct win *win = window_with_context(comm->context);

    if (win && !*win->name)
        snprintf(label.name, sizeof label.name, "an unnamed window of %d", label.size);
    else
        snprintf(label.name, sizeof label.name, "%.*s", (int)sizeof label.name - 1,
                 win ? win->name : comm->name);
    return label;
}

static int rank_of(int process)
{
    return process_is_foreign(process) ? KEEL_OTHER_JOB : process;
}

/* False unless it is a communicator's or a window's messages. Without a peer, the envelope's source
 * is meant. */
static bool describe(struct keel_envelope *description, struct envelope envelope,
                     const struct peer *peer, size_t size)
{
    const struct comm *comm = comm_with_context(envelope.context - TRAFFIC_USER);

    if (!comm)
        return false;

    *description = (struct keel_envelope){
        .comm = label_of(comm),
        .peer = KEEL_ANY,
        .tag = envelope.tag == MPI_ANY_TAG ? KEEL_ANY : envelope.tag,
        .size = size,
    };
    if (peer)
        description->peer = rank_of(peer->process);
    else if (comm_has_peer(comm, envelope.source))
        description->peer = rank_of(group_process(comm->peers, envelope.source));
    return true;
}

/* Whether to describe this operation, in place of any earlier one. Failing one that is surely
 * awaited, a part of some larger operation is the best guess. */
static bool is_best_so_far(struct search *search, struct completion *completion)
{
    bool is_awaited =
        search->thread->argument == completion ||
        (search->trials++ < TRIAL_LIMIT && blocked_awaits(search->thread, completion));

    if (search->is_sure) {
        search->wait->has_alternatives |= is_awaited;
        return false;
    }
    search->is_sure = is_awaited;
    return is_awaited || (completion->notify && search->wait->kind == KEEL_WAIT_OTHER);
}

/* The tags and sizes of the library's own messages would mean nothing to the user. */
static void blame_peer(struct keel_wait *wait, int process)
{
    wait->kind = KEEL_WAIT_PEER;
    wait->envelope = (struct keel_envelope){.peer = rank_of(process)};
}

static void consider_receive(struct receive *receive, void *context)
{
    struct search *search = context;
    struct keel_wait *wait = search->wait;
    struct envelope pattern = receive->pattern;
    uint64_t traffic = pattern.context % TRAFFIC_KINDS;

    if (!is_best_so_far(search, &receive->completion))
        return;

    /* There the source is a rank in its own job, which the context hides. */
    if (traffic == TRAFFIC_CREATION && search->is_sure && !foreigners_exist() &&
        pattern.source >= 0 && pattern.source < engine_job->size)
        blame_peer(wait, pattern.source);

    /* A partitioned receive is first matched like any other. */
    if (traffic == TRAFFIC_PARTITIONED)
        pattern.context += (uint64_t)TRAFFIC_USER - TRAFFIC_PARTITIONED;
    if (!describe(&wait->envelope, pattern, NULL, receive->data.size))
        return;

    if (!window_with_context(wait->envelope.comm.context))
        wait->kind = KEEL_WAIT_RECEIVE;
    else
        wait->kind = pattern.tag == TAG_LOCK ? KEEL_WAIT_LOCK : KEEL_WAIT_PEER;
}

static void consider_send(struct send *send, void *context)
{
    struct search *search = context;

    if (!is_best_so_far(search, &send->completion))
        return;

    if (!window_with_context(send->envelope.context - TRAFFIC_USER) &&
        describe(&search->wait->envelope, send->envelope, send->peer, send->data.size))
        search->wait->kind = KEEL_WAIT_SEND;
    else
        blame_peer(search->wait, send->peer->process);
}

static void consider_collectives(struct search *search)
{
    for (struct collective *each = NULL; (each = history_next_listed(each));) {
        if (!is_best_so_far(search, each->run.completion))
            continue;

        search->wait->kind = KEEL_WAIT_COLLECTIVE;
        search->wait->envelope = (struct keel_envelope){.comm = label_of(each->comm)};
        history_describe_call(each, &search->wait->collective);
    }
}

static void describe_wait(const struct blocked_thread *thread, struct keel_wait *wait)
{
    struct search search = {.thread = thread, .wait = wait};

    snprintf(wait->call, sizeof wait->call, "%s", thread->call);
    if (thread->ready(thread->argument))
        return;

    if (thread->ready == match_has_arrival) {
        if (describe(&wait->envelope, *(struct envelope *)thread->argument, NULL, 0))
            wait->kind = KEEL_WAIT_RECEIVE;
        return;
    }
    consider_collectives(&search);
    engine_visit_receives(consider_receive, &search);
    engine_visit_sends(consider_send, &search);
}

static void find_stray(struct keel_state *state)
{
    const struct keel_wait *wait = &state->waits[0];
    struct keel_envelope stray;

    for (const struct arrival *each = NULL; (each = match_next_arrival(each));) {
        if (!describe(&stray, each->envelope, each->peer, each->size))
            continue;

        bool is_near =
            wait->kind == KEEL_WAIT_RECEIVE && keel_count_misfits(&wait->envelope, &stray) == 1;
        if (is_near || !state->has_stray)
            state->stray = stray;
        state->has_stray = true;
        if (is_near)
            return;
    }
}

static void count_work(const struct keel_question *question, struct keel_state *state)
{
    static unsigned rounds_before;

    for (int rank = 0; rank < engine_job->size; rank++) {
        const struct peer *peer = peer_table[rank];

        if (peer && !keel_has_ended(question, rank)) {
            state->packets_sent += peer->sent + peer->others_sent;
            state->packets_received += peer->received + peer->others_received;
        }
    }

    state->steps = engine_task_steps;
    state->has_looked = progress_rounds() != rounds_before;
    rounds_before = progress_rounds();

    state->receives = engine_posted_receives();
    state->sends = engine_pending_sends();
    state->unexpected = engine_unexpected_messages();
}

void testify(const struct keel_question *question, struct keel_state *state)
{
    const struct blocked_thread *thread = NULL;

    count_work(question, state);
    state->is_stuck = engine_is_stuck(has_threads, &state->steps);

    while (state->wait_count < KEEL_WAIT_LIMIT && (thread = blocked_next(thread)))
        describe_wait(thread, &state->waits[state->wait_count++]);
    find_stray(state);

    state->history_count = question->context_count;
    for (int index = 0; index < state->history_count; index++) {
        const struct comm *comm = comm_with_context(question->contexts[index]);

        if (comm)
            history_describe(comm, &state->histories[index]);
    }
}

#include "coll/schedule.h"

#include "engine/receive.h"
#include "engine/send.h"

#include <keel/schedule.h>

/* Steps are carved from blocks of scratch, of which the first is small. */
#define FIRST_BLOCK 960
#define LATER_BLOCK 8000

struct step {
    struct keel_step what;
    STAILQ_ENTRY(step) link;
};

struct transfer {
    struct step step;
    struct call *call;
    union {
        struct completion completion;
        struct send send;
        struct receive receive;
    };
};

struct inner_call {
    struct step step;
    struct call call;
};

struct schedule {
    STAILQ_HEAD(, step) steps;
    size_t transfers; /* under way */
    char *room;
    size_t room_size;
};

static struct schedule *schedule_of(struct call *call)
{
    if (call->schedule)
        return call->schedule;

    struct schedule *schedule = call_scratch(&call->seen, FIRST_BLOCK);

    if (!schedule)
        return NULL;

    *schedule = (struct schedule){
        .steps = STAILQ_HEAD_INITIALIZER(schedule->steps),
        .room = (char *)(schedule + 1),
        .room_size = FIRST_BLOCK - sizeof *schedule,
    };
    return call->schedule = schedule;
}

static struct step *new_step(struct call *call, size_t size)
{
    struct schedule *schedule = call->run->error ? NULL : schedule_of(call);

    if (!schedule)
        return NULL;

    if (schedule->room_size < size) {
        schedule->room = call_scratch(&call->seen, LATER_BLOCK);
        schedule->room_size = LATER_BLOCK;
        if (!schedule->room)
            return NULL;
    }

    struct step *step = (struct step *)schedule->room;

    schedule->room += size;
    schedule->room_size -= size;
    STAILQ_INSERT_TAIL(&schedule->steps, step, link);
    return step;
}

static size_t size_of_step(const struct keel_step *step)
{
    if (step->kind == KEEL_STEP_SEND || step->kind == KEEL_STEP_RECEIVE)
        return sizeof(struct transfer);
    return step->kind == KEEL_STEP_CALL ? sizeof(struct inner_call) : sizeof(struct step);
}

static struct call *inner_call_of(struct step *step)
{
    return &container_of(step, struct inner_call, step)->call;
}

/* It is planned now, not when its turn comes, so that all ranks order their calls alike. */
static void plan_inner_call(struct call *outer, struct call *inner, const struct keel_call *model)
{
    inner->seen = *model;
    inner->seen.reduction = outer->seen.reduction;
    inner->seen.patience = 0;
    call_open(inner, outer->run);
    call_plan(inner);
}

void schedule_append(struct keel_call *seen, const struct keel_step *step)
{
    struct call *call = call_behind(seen);
    struct step *kept = new_step(call, size_of_step(step));

    if (!kept)
        return;

    kept->what = *step;
    if (step->kind == KEEL_STEP_CALL)
        plan_inner_call(call, inner_call_of(kept), step->call);
}

static void end_transfer(struct completion *completion)
{
    struct call *call = container_of(completion, struct transfer, completion)->call;

    if (--call->schedule->transfers == 0)
        call_wake(call);
}

/* A message that is too short does no harm, unless the rest of its buffer is to be combined. */
static void end_receive(struct completion *completion)
{
    struct transfer *transfer = container_of(completion, struct transfer, completion);
    struct keel_call *call = &transfer->call->seen;
    size_t given = transfer->receive.message_size;
    size_t expected = transfer->receive.data.size;

    if (given > expected || (given < expected && call->kind >= KEEL_REDUCE))
        call_mismatch(call, transfer->step.what.message.rank, given, expected);
    end_transfer(completion);
}

static void start_send(struct call *call, struct transfer *transfer)
{
    const struct team *team = team_behind(call->seen.team);
    const struct keel_step *what = &transfer->step.what;
    struct send *send = &transfer->send;

    send->completion = (struct completion){.notify = end_transfer};
    send->peer = peer_of(group_process(team->peers, what->message.rank));
    envelope_store(&send->envelope, (struct envelope){team->context, team->seen.rank, call->tag});
    send->data = data_from_plugin(&what->message.data);
    send->synchronous = false;
    send->urgent = true;
    engine_send(send);
}

static void start_receive(struct call *call, struct transfer *transfer)
{
    const struct team *team = team_behind(call->seen.team);
    const struct keel_step *what = &transfer->step.what;
    struct receive *receive = &transfer->receive;

    receive->completion = (struct completion){.notify = end_receive};
    envelope_store(&receive->pattern,
                   (struct envelope){team->context, what->message.rank, call->tag});
    receive->data = data_from_plugin(&what->message.data);
    receive->urgent = false;
    engine_receive(receive);
}

static struct transfer *count_transfer(struct call *call, struct step *step)
{
    struct transfer *transfer = container_of(step, struct transfer, step);

    transfer->call = call;
    call->schedule->transfers++;
    return transfer;
}

static enum task_state await_transfers(const struct schedule *schedule)
{
    return schedule->transfers ? TASK_PARKED : TASK_OVER;
}

/* TASK_OVER if the next step may follow. */
static enum task_state perform(struct call *call, struct step *step)
{
    const struct keel_step *what = &step->what;

    switch (what->kind) {
    case KEEL_STEP_SEND:
        start_send(call, count_transfer(call, step));
        break;
    case KEEL_STEP_RECEIVE:
        start_receive(call, count_transfer(call, step));
        break;
    case KEEL_STEP_WAIT:
        return await_transfers(call->schedule);
    case KEEL_STEP_COPY:
        keel_deliver(&call->seen, what->copy.to, what->copy.from);
        break;
    case KEEL_STEP_COMBINE:
        keel_combine(&call->seen, what->combine.to, what->combine.left, what->combine.right,
                     what->combine.size);
        break;
    case KEEL_STEP_WORK:
        what->work.function(&call->seen, what->work.memory, what->work.number);
        break;
    case KEEL_STEP_CALL:
        return call_advance(inner_call_of(step));
    }
    return TASK_OVER;
}

enum task_state schedule_advance(struct call *call)
{
    struct schedule *schedule = call->schedule;
    enum task_state state;

    while (!STAILQ_EMPTY(&schedule->steps)) {
        state = perform(call, STAILQ_FIRST(&schedule->steps));
        if (state != TASK_OVER)
            return state;
        STAILQ_REMOVE_HEAD(&schedule->steps, link);
    }

    state = await_transfers(schedule);
    if (state == TASK_OVER)
        call->schedule = NULL;
    return state;
}

void schedule_abandon(struct call *call)
{
    struct step *step;

    STAILQ_FOREACH (step, &call->schedule->steps, link)
        if (step->what.kind == KEEL_STEP_CALL)
            call_abandon(inner_call_of(step));
    call->schedule = NULL;
}

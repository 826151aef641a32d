#include "coll/call.h"

#include "coll/plugins.h"
#include "coll/schedule.h"
#include "coll/share.h"
#include "engine/engine.h"

#include <keel/schedule.h>

#include <limits.h>

void call_fail(struct call *call, int error)
{
    if (!call->run->error)
        call->run->error = error;
}

void call_mismatch(struct keel_call *seen, int rank, size_t given, size_t expected)
{
    struct run *run = call_behind(seen)->run;

    if (run->error)
        return;

    run->error = MPI_ERR_TRUNCATE;
    run->culprit = rank;
    run->given = given;
    run->expected = expected;
}

void *call_scratch(struct keel_call *seen, size_t size)
{
    struct call *call = call_behind(seen);
    void *memory = scratch_take(&call->run->scratch, size);

    if (!memory)
        call_fail(call, MPI_ERR_NO_MEM);
    return memory;
}

void call_wake(struct call *call)
{
    if (call->run->completion)
        task_wake(&call->run->task);
}

/* A team of one needs no plugin. */
static OUT_OF_LINE void plan_alone(struct keel_call *call)
{
    if (call->kind != KEEL_BARRIER && call->kind != KEEL_EXSCAN)
        keel_add_copy(call, keel_block(&call->receive, 0), keel_block(&call->send, 0));
}

static void choose(struct call *call)
{
    const struct keel_algorithm *algorithm = plugins_plan(&call->seen);

    if (unlikely(!algorithm)) {
        call_fail(call, MPI_ERR_UNSUPPORTED_OPERATION);
    } else if (algorithm->step && likely(call->seen.team->share)) {
        call->step = algorithm->step;
        share_enqueue(call);
    }
}

void call_plan(struct call *call)
{
    struct keel_team *team = call->seen.team;

    call->tag = (int)(team->calls & INT_MAX);
    if (unlikely(team->size == 1) && !team->remote_size && call->seen.kind != KEEL_NEIGHBOURS)
        plan_alone(&call->seen);
    else
        choose(call);
    team->calls++;
}

/* The team has found that it gets no shared memory. */
static COLD enum task_state plan_again(struct call *call)
{
    call_abandon(call);
    choose(call);

    if (call->run->error)
        call_abandon(call);
    return TASK_ADVANCED;
}

static enum task_state take_step(struct call *call)
{
    if (unlikely(!share_is_turn_of(call)))
        return TASK_PARKED;
    if (unlikely(!call->seen.team->share->common) && !share_attach(call->seen.team))
        return plan_again(call);

    enum keel_progress progress = call->step(&call->seen);

    if (unlikely(progress != KEEL_OVER))
        return progress == KEEL_STUCK ? TASK_POLLING : TASK_ADVANCED;

    share_end_turn(call);
    return TASK_OVER;
}

enum task_state call_advance(struct call *call)
{
    if (call->schedule) {
        enum task_state state = schedule_advance(call);

        if (state != TASK_OVER)
            return state;
    }
    return call->step ? take_step(call) : TASK_OVER;
}

void call_abandon(struct call *call)
{
    if (call->schedule)
        schedule_abandon(call);
    if (call->step)
        share_leave_queue(call);
    call->step = NULL;
}

static void serve_pack(const struct keel_data *from, size_t offset, void *to, size_t size)
{
    if (size)
        datatype_pack(data_from_plugin(from).type, from->base, offset, to, size);
}

static void serve_unpack(const struct keel_data *to, size_t offset, const void *from, size_t size)
{
    if (size)
        datatype_unpack(data_from_plugin(to).type, to->base, offset, from, size);
}

static void serve_copy(const struct keel_data *to, const struct keel_data *from)
{
    struct data target = data_from_plugin(to);
    struct data source = data_from_plugin(from);

    data_copy(&target, &source);
}

static struct keel_team *serve_subteam(struct keel_call *call, enum keel_subteam which)
{
    struct team *part = team_part(team_behind(call->team), which);

    if (!part)
        call_fail(call_behind(call), MPI_ERR_NO_MEM);
    return part ? &part->seen : NULL;
}

const struct keel_collective_host collective_host = {
    .size = sizeof collective_host,
    .node = &engine_node,
    .pack = serve_pack,
    .unpack = serve_unpack,
    .copy = serve_copy,
    .mismatch = call_mismatch,
    .scratch = call_scratch,
    .append = schedule_append,
    .subteam = serve_subteam,
    .share = share_open,
    .hold = share_hold,
    .drop = share_drop,
};

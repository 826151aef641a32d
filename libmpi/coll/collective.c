#include "coll/collective.h"

#include "base/pool.h"
#include "coll/history.h"
#include "coll/plugins.h"
#include "engine/engine.h"
#include "error/error.h"
#include "request/request.h"
#include "request/status.h"

#include <sys/param.h>

/* How often a blocking call polls shared memory before it waits through the engine. Meanwhile,
 * for some microseconds, the rank serves nobody. */
#define PATIENCE 128

_Static_assert(KEEL_ROOT_HERE == MPI_ROOT, "roots reach plugins as they are");
_Static_assert(KEEL_ROOT_BESIDE == MPI_PROC_NULL, "likewise");

static struct pool kept_collectives = {.block_size = sizeof(struct collective)};

struct collective *collective_open(struct collective *room, enum keel_collective kind, int root,
                                   struct comm *comm, struct launch launch)
{
    struct collective *kept = launch.form == LAUNCH_BLOCKING ? NULL : pool_take(&kept_collectives);
    struct collective *collective = kept ? kept : room;
    struct keel_call *call = call_of(collective);

    call->kind = kind;
    call->root = root;
    call->irregular = false;
    call->send = (struct keel_blocks){0};
    call->receive = (struct keel_blocks){0};

    collective->comm = comm;
    collective->stage = NULL;
    SLIST_INIT(&collective->memory);
    SLIST_INIT(&collective->held);
    collective->error = MPI_SUCCESS;
    collective->bytes_used = 0;
    collective->pooled = kept;

    if (unlikely((!kept && launch.form != LAUNCH_BLOCKING) ||
                 (!comm->collectives && !collectives_make(comm))))
        collective->error = fail_no_memory();
    return collective;
}

void *collective_allocate(struct collective *collective, size_t size)
{
    void *memory = collective->bytes + collective->bytes_used;

    if (unlikely(collective->error))
        return NULL;

    if (size <= sizeof collective->bytes - collective->bytes_used)
        collective->bytes_used += (unsigned)roundup(size, _Alignof(max_align_t));
    else if (!(memory = scratch_take(&collective->memory, size)))
        collective->error = fail_no_memory();
    return memory;
}

void collective_hold(struct collective *collective, void *object)
{
    struct held *latest = SLIST_FIRST(&collective->held);

    if (object_is_predefined(object) || (latest && latest->object == object))
        return;

    struct held *held = collective_allocate(collective, sizeof *held);

    if (held) {
        held->object = object_retain(object);
        SLIST_INSERT_HEAD(&collective->held, held, link);
    }
}

static OUT_OF_LINE void release_memory(struct collective *collective)
{
    struct held *held;

    SLIST_FOREACH (held, &collective->held, link)
        object_release(held->object);
    scratch_free(&collective->memory);
}

static void close_collective(struct collective *collective)
{
    if (unlikely(!SLIST_EMPTY(&collective->memory) || !SLIST_EMPTY(&collective->held)))
        release_memory(collective);
}

/* Frees a collective of any form, and gives the code. */
static int discard(struct collective *collective, int code)
{
    close_collective(collective);
    if (collective->pooled)
        pool_give(&kept_collectives, collective->pooled);
    return code;
}

static COLD int describe_outcome(const struct run *run)
{
    if (run->error == MPI_ERR_TRUNCATE)
        return fail(run->error,
                    "the ranks disagree on the amount of data: rank %d gave %zu bytes where %zu "
                    "were expected",
                    run->culprit, run->given, run->expected);
    if (run->error == MPI_ERR_NO_MEM)
        return fail_no_memory();
    return fail(run->error,
                "none of the collective plugins in use (%s) takes this call; add p2p, which takes "
                "any, to KEEL_COLLECTIVE",
                plugins_in_use());
}

static int outcome_of(const struct run *run)
{
    return likely(!run->error) ? MPI_SUCCESS : describe_outcome(run);
}

static enum task_state advance_run(struct run *run)
{
    enum task_state state = call_advance(&run->call);

    if (state == TASK_OVER && unlikely(!SLIST_EMPTY(&run->scratch)))
        scratch_free(&run->scratch);
    return state;
}

static __attribute__((flatten)) enum task_state step_run(struct task *task)
{
    struct run *run = container_of(task, struct run, task);
    enum task_state state = advance_run(run);

    if (state == TASK_OVER) {
        history_unlist(container_of(run, struct collective, run));
        complete(run->completion);
    }
    return state;
}

/* Plans a run and takes it as far as it goes at once. Says whether that was the end. */
static bool begin_run(struct collective *collective, unsigned patience)
{
    struct run *run = &collective->run;

    run->completion = NULL;
    run->error = MPI_SUCCESS;
    run->call.seen.patience = patience;
    run->call.seen.reduction = &collective->reduction.packed;
    SLIST_INIT(&run->scratch);
    call_open(&run->call, run);

    if (unlikely(collective->stage))
        collective->stage(&run->call.seen);
    else
        call_plan(&run->call);

    if (unlikely(run->error))
        call_abandon(&run->call);
    return advance_run(run) == TASK_OVER;
}

static void continue_as_task(struct run *run, struct completion *completion)
{
    run->call.seen.patience = 0;
    run->completion = completion;
    run->task.step = step_run;
    history_list(container_of(run, struct collective, run));
    task_start(&run->task);
}

static OUT_OF_LINE void await_run(struct run *run)
{
    struct completion completion = {0};

    continue_as_task(run, &completion);
    engine_wait(&completion);
    run->completion = NULL;
}

static int run_blocking(struct collective *collective)
{
    if (!begin_run(collective, engine_node.crowded ? 0 : PATIENCE))
        await_run(&collective->run);

    close_collective(collective);
    return outcome_of(&collective->run);
}

static int start_request(struct request *request)
{
    struct collective *collective = request->state;

    if (begin_run(collective, 0))
        complete(&request->completion);
    else
        continue_as_task(&collective->run, &request->completion);
    return MPI_SUCCESS;
}

static int report_request(struct request *request, MPI_Status *status)
{
    const struct collective *collective = request->state;

    status_set_empty(status, false);
    return outcome_of(&collective->run);
}

static int dispose_nonblocking(struct request *request)
{
    return discard(request->state, MPI_SUCCESS);
}

static int dispose_persistent(struct request *request)
{
    struct collective *collective = request->state;

    team_free(team_behind(collective->run.call.seen.team));
    return dispose_nonblocking(request);
}

static const struct request_class nonblocking_class = {
    .report = report_request,
    .dispose = dispose_nonblocking,
    .must_be_awaited = true,
};

static const struct request_class persistent_class = {
    .start = start_request,
    .report = report_request,
    .dispose = dispose_persistent,
    .must_be_awaited = true,
};

static int give_to_request(struct collective *collective, const struct request_class *class,
                           struct request **request)
{
    *request = request_new(class, collective->comm);
    if (unlikely(!*request))
        return discard(collective, MPI_ERR_NO_MEM);

    (*request)->state = collective;
    return MPI_SUCCESS;
}

static int launch_nonblocking(struct collective *collective, struct request **request)
{
    int code = give_to_request(collective, &nonblocking_class, request);

    return code ? code : start_request(*request);
}

static OUT_OF_LINE int launch_persistent(struct collective *collective, struct request **request)
{
    struct team *team = team_for_persistent_call(collective->comm);

    if (!team)
        return discard(collective, fail_no_memory());

    call_of(collective)->team = &team->seen;

    int code = give_to_request(collective, &persistent_class, request);

    if (code)
        team_free(team);
    return code;
}

__attribute__((flatten)) int collective_launch(struct collective *collective, struct launch launch)
{
    if (unlikely(collective->error))
        return discard(collective, collective->error);

    call_of(collective)->team = &collective->comm->collectives->team.seen;
    history_add(collective);
    if (launch.form == LAUNCH_BLOCKING)
        return run_blocking(collective);
    if (launch.form == LAUNCH_NONBLOCKING)
        return launch_nonblocking(collective, launch.request);
    return launch_persistent(collective, launch.request);
}

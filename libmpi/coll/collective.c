#include "coll/collective.h"

#include "base/pool.h"
#include "coll/plugins.h"
#include "engine/engine.h"
#include "error/error.h"
#include "request/request.h"
#include "request/status.h"

/* How often a blocking call polls shared memory before it waits through the engine. */
#define PATIENCE 4096

_Static_assert(KEEL_ROOT_HERE == MPI_ROOT && KEEL_ROOT_BESIDE == MPI_PROC_NULL,
               "roots reach plugins as they are");

static struct pool kept_collectives = {.block_size = sizeof(struct collective)};

void *collective_allocate(struct collective *collective, size_t size)
{
    void *memory = collective->error ? NULL : scratch_take(&collective->memory, size);

    if (!memory && !collective->error)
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
    if (unlikely(!SLIST_EMPTY(&collective->memory)))
        release_memory(collective);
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

static enum task_state step_run(struct task *task)
{
    struct run *run = container_of(task, struct run, task);
    enum task_state state = advance_run(run);

    if (state == TASK_OVER)
        complete(run->completion);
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
    close_collective(request->state);
    pool_give(&kept_collectives, request->state);
    return MPI_SUCCESS;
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

/* NULL, with the failure described, if memory has run out. */
static struct request *move_to_request(struct collective *collective,
                                       const struct request_class *class)
{
    struct collective *kept = pool_take(&kept_collectives);
    struct request *request = kept ? request_new(class, collective->comm) : NULL;

    if (unlikely(!request)) {
        free(kept);
        close_collective(collective);
        describe_failure("out of memory");
        return NULL;
    }

    *kept = *collective;
    request->state = kept;
    return request;
}

static OUT_OF_LINE int launch_nonblocking(struct collective *collective, struct request **request)
{
    *request = move_to_request(collective, &nonblocking_class);
    return *request ? start_request(*request) : MPI_ERR_NO_MEM;
}

static OUT_OF_LINE int launch_persistent(struct collective *collective, struct request **request)
{
    struct team *team = team_for_persistent_call(collective->comm);

    if (!team) {
        close_collective(collective);
        return fail_no_memory();
    }

    collective->run.call.seen.team = &team->seen;
    *request = move_to_request(collective, &persistent_class);
    if (*request)
        return MPI_SUCCESS;

    team_free(team);
    return MPI_ERR_NO_MEM;
}

int collective_launch(struct collective *collective, struct launch launch)
{
    struct comm *comm = collective->comm;

    if (unlikely(!comm->collectives) && !collective->error && !collectives_make(comm))
        collective->error = fail_no_memory();
    if (unlikely(collective->error)) {
        close_collective(collective);
        return collective->error;
    }

    collective->run.call.seen.team = &comm->collectives->team.seen;
    if (launch.form == LAUNCH_BLOCKING)
        return run_blocking(collective);
    if (launch.form == LAUNCH_NONBLOCKING)
        return launch_nonblocking(collective, launch.request);
    return launch_persistent(collective, launch.request);
}

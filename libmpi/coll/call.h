/* Calls: one run of a collective on one team, from its plan to its end. A schedule may hold further
 * calls; the outermost is the `run`, which is the engine's task and keeps the outcome. */
#ifndef KEEL_COLL_CALL_H
#define KEEL_COLL_CALL_H

#include "coll/scratch.h"
#include "coll/team.h"
#include "datatype/datatype.h"
#include "engine/progress.h"

struct call {
    struct keel_call seen;
    struct run *run;
    int tag;

    /* First comes the schedule, if there is one, and then the algorithm's steps, if it has any. */
    struct schedule *schedule;
    enum keel_progress (*step)(struct keel_call *call);
    STAILQ_ENTRY(call) turn; /* in the share's queue, while `step` is set */
};

struct run {
    struct call call;
    struct scratch scratch;
    struct task task;
    struct completion *completion; /* set while it is a task */

    /* The first failure. For MPI_ERR_TRUNCATE, who gave how much. */
    int error;
    int culprit;
    size_t given;
    size_t expected;
};

extern const struct keel_collective_host collective_host;

static inline struct call *call_behind(struct keel_call *seen)
{
    return container_of(seen, struct call, seen);
}

static inline struct data data_from_plugin(const struct keel_data *data)
{
    return (struct data){data->base, data->size, (struct datatype *)data->type};
}

/* Makes a call whose `seen` is filled a part of a run, with nothing to do yet. */
static inline void call_open(struct call *call, struct run *run)
{
    call->seen.host = &collective_host;
    call->run = run;
    call->schedule = NULL;
    call->step = NULL;
}

/* Gives the call its place among its team's, and has a plugin plan it. A failure is the run's. */
void call_plan(struct call *call);

/* Does what can be done without waiting. */
enum task_state call_advance(struct call *call);

/* Takes back the plan of a call that has not begun. */
void call_abandon(struct call *call);

COLD void call_fail(struct call *call, int error);
COLD void call_mismatch(struct keel_call *seen, int rank, size_t given, size_t expected);

/* Memory that lasts as long as the run. If there is none, the run fails. */
void *call_scratch(struct keel_call *seen, size_t size);

/* Has a call that was parked advance again. */
void call_wake(struct call *call);

#endif

#include "engine/engine.h"

#include "base/call_name.h"
#include "engine/backlog.h"
#include "engine/bell.h"
#include "engine/helper.h"
#include "engine/lock.h"
#include "engine/observation.h"
#include "engine/outbound.h"
#include "engine/progress.h"
#include "engine/transports.h"
#include "error/error.h"

const struct keel_job *engine_job;
struct keel_node engine_node;
void (*engine_observer)(const struct happening *happening);

static bool open_engine(struct keel_error *error)
{
    engine_job = keel_job_join(error);
    if (!engine_job || !bells_open(engine_job->arena, &engine_node, error) ||
        !peers_open(engine_job->size, error) || !transports_open(error) || !keel_job_fence(error))
        return false;

    *engine_job->vitals = *vitals;
    vitals = engine_job->vitals;

    engine_node.crowded = engine_job->crowding == KEEL_SHORT_OF_CORES;
    if (!engine_node.needs_fence)
        lock_allow_bias();
    return true;
}

int engine_start(void)
{
    static bool opened;
    struct keel_error error;

    /* The other ranks wait for this one, so no error handler could mend a failure here. */
    if (!opened && !open_engine(&error))
        keel_job_abort(1, error.text);
    opened = true;

    keel_job_set_active(true);
    return helper_start(&error) ? MPI_SUCCESS : fail(MPI_ERR_OTHER, "%s", error.text);
}

static bool owes_no_answer(void *unused)
{
    (void)unused;
    return !backlog_has_controls();
}

static bool is_drained(void *unused)
{
    return owes_no_answer(unused) && transports_are_drained();
}

void engine_stop(void)
{
    engine_wait_until(owes_no_answer, NULL);
    transports_drain();
    engine_wait_until(is_drained, NULL);

    helper_stop();
    keel_job_set_active(false);
}

static bool has_sent_all(void *unused)
{
    (void)unused;
    return !outbound_exist();
}

void engine_finish_sends(void)
{
    engine_wait_until(has_sent_all, NULL);
}

bool engine_shares_memory(void)
{
    return transports_include("shm");
}

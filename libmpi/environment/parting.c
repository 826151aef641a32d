#include "environment/parting.h"

#include "engine/progress.h"
#include "error/error.h"
#include "procedures.h"
#include "request/request.h"

#include <stdlib.h>

struct parting {
    struct task task;
    struct comm *comm;
    struct request *barrier;
};

static void met(struct completion *completion)
{
    struct comm *comm = (struct comm *)container_of(completion, struct request, completion)->owner;

    task_wake(&comm->parting->task);
}

static enum task_state step(struct task *task)
{
    struct parting *parting = container_of(task, struct parting, task);
    struct comm *comm = parting->comm;

    if (!parting->barrier &&
        mpi_barrier(comm, (struct launch){LAUNCH_NONBLOCKING, NULL, &parting->barrier}))
        fatal("out of memory for the end of a communicator");

    parting->barrier->completion.notify = met;
    if (!parting->barrier->completion.done)
        return TASK_PARKED;

    request_destroy(parting->barrier);
    comm->session->partings--;
    object_release(comm);
    return TASK_OVER;
}

int parting_prepare(struct comm *comm)
{
    comm->parting = malloc(sizeof *comm->parting);
    if (!comm->parting)
        return fail_no_memory();

    *comm->parting = (struct parting){.task.step = step, .comm = comm};
    return MPI_SUCCESS;
}

bool parting_begin(struct comm *comm)
{
    if (!comm->parting || !session_remove_comm(comm))
        return false;

    object_retain(comm);
    comm->session->partings++;
    task_start(&comm->parting->task);
    return true;
}

static bool have_all_parted(void *session)
{
    return ((struct session *)session)->partings == 0;
}

void parting_await_all(struct session *session)
{
    engine_wait_until(have_all_parted, session);
}

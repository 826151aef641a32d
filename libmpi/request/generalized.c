/* Generalized requests, whose operation is the user's own. */
#include "engine/lock.h"
#include "error/error.h"
#include "procedures.h"
#include "request/request.h"
#include "request/status.h"

#include <stdlib.h>

struct callbacks {
    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *free;
    MPI_Grequest_cancel_function *cancel;
    void *extra_state;
};

static int outcome_of(const char *callback, int code)
{
    return code ? fail(code, "the request's %s returned %d", callback, code) : MPI_SUCCESS;
}

static int query(struct request *request, MPI_Status *status)
{
    struct callbacks callbacks = *(struct callbacks *)request->state;
    MPI_Status own = {0};

    /* The callback always gets a status, and what it does to MPI_ERROR must not show. */
    status_set_empty(&own, false);
    unlock();
    int code = callbacks.query ? callbacks.query(callbacks.extra_state, &own) : MPI_SUCCESS;
    lock();

    status_set(status, own.MPI_SOURCE, own.MPI_TAG, status_bytes(&own), status_cancelled(&own));
    return outcome_of("query_fn", code);
}

static int cancel(struct request *request)
{
    struct callbacks callbacks = *(struct callbacks *)request->state;
    bool done = request->completion.done;

    unlock();
    int code = callbacks.cancel ? callbacks.cancel(callbacks.extra_state, done) : MPI_SUCCESS;
    lock();
    return outcome_of("cancel_fn", code);
}

static int dispose(struct request *request)
{
    struct callbacks callbacks = *(struct callbacks *)request->state;

    free(request->state);
    unlock();
    int code = callbacks.free ? callbacks.free(callbacks.extra_state) : MPI_SUCCESS;
    lock();
    return outcome_of("free_fn", code);
}

static const struct request_class generalized = {
    .report = query,
    .cancel = cancel,
    .dispose = dispose,
};

int mpi_grequest_start(MPI_Grequest_query_function *query_fn, MPI_Grequest_free_function *free_fn,
                       MPI_Grequest_cancel_function *cancel_fn, void *extra_state,
                       struct request **request)
{
    *request = request_with_state(&generalized, NULL, sizeof(struct callbacks));
    if (!*request)
        return MPI_ERR_NO_MEM;

    *(struct callbacks *)(*request)->state =
        (struct callbacks){query_fn, free_fn, cancel_fn, extra_state};
    return MPI_SUCCESS;
}

int mpi_grequest_complete(struct request *request)
{
    if (request->class != &generalized || request->completion.done)
        return fail(MPI_ERR_REQUEST, "request %#x is not an unfinished generalized request",
                    (unsigned)request->handle);

    request->completion.done = true;
    return request->orphaned ? request_destroy(request) : MPI_SUCCESS;
}

/* Generalized requests, whose operation is the user's own. */
#include "binding/bridge.h"
#include "engine/lock.h"
#include "error/error.h"
#include "procedures.h"
#include "request/request.h"
#include "request/status.h"

#include <stdlib.h>

struct callbacks {
    const struct adapters *adapters;
    struct user_callback query;
    struct user_callback free;
    struct user_callback cancel;
};

static int outcome_of(const char *callback, int code)
{
    return code ? fail(code, "the request's %s returned %d", callback, code) : MPI_SUCCESS;
}

static int query(struct request *request, MPI_Status *status)
{
    struct callbacks callbacks = *(struct callbacks *)request->state;
    MPI_Status own = {0};
    int code = MPI_SUCCESS;

    /* The callback always gets a status, and what it does to MPI_ERROR must not show. */
    status_set_empty(&own, false);
    unlock();
    if (callbacks.query.function)
        code = callbacks.adapters->query_request(callbacks.query, (struct native_status *)&own);
    lock();

    status_set(status, own.MPI_SOURCE, own.MPI_TAG, status_bytes(&own), status_cancelled(&own));
    return outcome_of("query_fn", code);
}

static int cancel(struct request *request)
{
    struct callbacks callbacks = *(struct callbacks *)request->state;
    bool done = request->completion.done;

    unlock();
    int code = callbacks.cancel.function
                   ? callbacks.adapters->cancel_request(callbacks.cancel, done)
                   : MPI_SUCCESS;
    lock();
    return outcome_of("cancel_fn", code);
}

static int dispose(struct request *request)
{
    struct callbacks callbacks = *(struct callbacks *)request->state;

    free(request->state);
    unlock();
    int code =
        callbacks.free.function ? callbacks.adapters->free_request(callbacks.free) : MPI_SUCCESS;
    lock();
    return outcome_of("free_fn", code);
}

static const struct request_class generalized = {
    .report = query,
    .cancel = cancel,
    .dispose = dispose,
    .is_completed_by_user = true,
};

int mpi_grequest_start(MPI_Grequest_query_function *query_fn, MPI_Grequest_free_function *free_fn,
                       MPI_Grequest_cancel_function *cancel_fn, void *extra_state,
                       struct request **request)
{
    *request = request_with_state(&generalized, NULL, sizeof(struct callbacks));
    if (!*request)
        return MPI_ERR_NO_MEM;

    *(struct callbacks *)(*request)->state = (struct callbacks){
        &c_adapters,
        .query = {(any_function *)query_fn, extra_state, false},
        .free = {(any_function *)free_fn, extra_state, false},
        .cancel = {(any_function *)cancel_fn, extra_state, false},
    };
    return MPI_SUCCESS;
}

void generalized_adapt(struct request *request, const struct adapters *adapters)
{
    ((struct callbacks *)request->state)->adapters = adapters;
}

int mpi_grequest_complete(struct request *request)
{
    if (request->class != &generalized || request->completion.done)
        return fail(MPI_ERR_REQUEST, "request %#x is not an unfinished generalized request",
                    (unsigned)request->handle);

    request->completion.done = true;
    return request->orphaned ? request_destroy(request) : MPI_SUCCESS;
}

#include "request/request.h"

#include "error/error.h"
#include "procedures.h"

#include <stdio.h>
#include <stdlib.h>

/* Requests are made in batches, and each keeps its place in the table for good. */
#define BATCH 64

/* The latest request to be freed is the next to be used. So that a stale handle is caught, each has
 * this many consecutive handles, which it takes in turn. */
#define GENERATIONS 8
#define MOST_REQUESTS ((HANDLE_LIMIT - FIRST_HANDLE) / GENERATIONS)

static struct handles handles;
static struct request *unused;

static bool add_to_table(struct request *request)
{
    int place = handles.used < MOST_REQUESTS ? handles_add(&handles, request) : 0;

    request->handle = FIRST_HANDLE + (place - FIRST_HANDLE) * GENERATIONS;
    return place;
}

/* The request that has this handle, or has had it. */
static struct request *bearer_of(MPI_Request handle)
{
    return handles_find(&handles, FIRST_HANDLE + ((uintptr_t)handle - FIRST_HANDLE) / GENERATIONS);
}

static void change_handle(struct request *request)
{
    request->handle =
        (request->handle & -GENERATIONS) | ((request->handle + 1) & (GENERATIONS - 1));
}

COLD static bool make_batch(void)
{
    struct request *batch = calloc(BATCH, sizeof *batch);
    struct request **end = &unused;

    for (int i = 0; batch && i < BATCH && add_to_table(&batch[i]); i++) {
        *end = &batch[i];
        end = &batch[i].next_unused;
    }

    if (!unused) {
        free(batch);
        describe_failure("there is no room for one more request; %u are in use", handles.used);
    }
    return unused;
}

struct request *request_new(const struct request_class *class, void *owner)
{
    if (unlikely(!unused) && !make_batch())
        return NULL;

    struct request *request = unused;
    unused = request->next_unused;

    request->completion = (struct completion){0};
    request->class = class;
    request->owner = owner ? object_retain(owner) : NULL;
    request->type = NULL;
    request->active = !class->start;
    request->orphaned = false;
    return request;
}

struct request *request_with_state(const struct request_class *class, void *owner, size_t size)
{
    void *state = calloc(1, size);
    struct request *request = state ? request_new(class, owner) : NULL;

    if (request)
        request->state = state;
    else if (state)
        free(state);
    else
        describe_failure("out of memory for a request of %zu bytes", size);
    return request;
}

int request_free_state(struct request *request)
{
    free(request->state);
    return MPI_SUCCESS;
}

static void recycle(struct request *request)
{
    object_release(request->owner);
    change_handle(request);
    request->class = NULL;
    request->next_unused = unused;
    unused = request;
}

int request_destroy(struct request *request)
{
    int code = unlikely(request->class->dispose) ? request->class->dispose(request) : MPI_SUCCESS;

    if (unlikely(request->type))
        object_release(request->type);
    request->completion.flawless = false;
    recycle(request);
    return code;
}

bool request_retire(MPI_Request *handle)
{
    struct request *request = bearer_of(*handle);

    if (unlikely(!request || !request->completion.flawless || request_handle(request) != *handle))
        return false;

    request->completion.flawless = false;
    if (unlikely(request->class->start)) {
        request->active = false;
    } else {
        recycle(request);
        *handle = MPI_REQUEST_NULL;
    }
    return true;
}

struct request *request_find(MPI_Request handle)
{
    struct request *request = bearer_of(handle);

    return likely(request && request_handle(request) == handle && request->class) ? request : NULL;
}

int fail_request(const char *name, MPI_Request handle)
{
    uintmax_t number = (uintptr_t)handle;

    if (handle == MPI_REQUEST_NULL)
        return fail(MPI_ERR_REQUEST, "%s is MPI_REQUEST_NULL", name);
    if (bearer_of(handle))
        return fail(MPI_ERR_REQUEST, "%s is %#jx, a request that has been completed or freed", name,
                    number);
    return fail(MPI_ERR_REQUEST, "%s is %#jx, which is not the handle of any request", name,
                number);
}

int fail_request_at(int index, MPI_Request handle)
{
    char name[48];

    snprintf(name, sizeof name, "array_of_requests[%d]", index);
    return fail_request(name, handle);
}

COLD static int refuse(const struct request *request, const char *reason)
{
    error_blame(request->owner);
    return fail(MPI_ERR_REQUEST, "request %#x %s", (unsigned)request->handle, reason);
}

static int start(struct request *request)
{
    if (unlikely(!request->class->start))
        return refuse(request, "is not persistent");
    if (unlikely(request->active))
        return refuse(request, "has been started already, and not completed since");

    request->active = true;
    request->completion.done = false;

    int code = request->class->start(request);
    if (unlikely(code)) {
        request->active = false;
        error_blame(request->owner);
    }
    return code;
}

int mpi_start(MPI_Request *request)
{
    struct request *found = request_find(*request);

    return found ? start(found) : fail_request("request", *request);
}

int mpi_startall(int count, MPI_Request array[])
{
    int code = MPI_SUCCESS;

    for (int i = 0; i < count && !code; i++) {
        struct request *request = request_find(array[i]);

        code = request ? start(request) : fail_request_at(i, array[i]);
    }
    return code;
}

int mpi_cancel(MPI_Request *request)
{
    struct request *found = request_find(*request);

    if (!found)
        return fail_request("request", *request);
    if (!found->class->cancel)
        return refuse(found, "is of a kind that cannot be cancelled");
    if (!found->active)
        return refuse(found, "has not been started");
    return found->class->cancel(found);
}

static void destroy_orphan(struct completion *completion)
{
    request_destroy(container_of(completion, struct request, completion));
}

int mpi_request_free(MPI_Request *request)
{
    struct request *found = request_find(*request);

    if (!found)
        return fail_request("request", *request);
    if (found->orphaned)
        return refuse(found, "has been freed already");
    if (found->active && !found->completion.done && found->class->must_be_awaited)
        return refuse(found, "is active, and of a kind that must be completed, not freed");

    *request = MPI_REQUEST_NULL;
    if (!found->active || found->completion.done)
        return request_destroy(found);

    if (!found->class->is_completed_by_user)
        change_handle(found);
    found->orphaned = true;
    found->completion.notify = destroy_orphan;
    return MPI_SUCCESS;
}

/* Requests. Each kind of operation brings a class; the wait and test families know no more. */
#ifndef KEEL_REQUEST_REQUEST_H
#define KEEL_REQUEST_REQUEST_H

#include "engine/operation.h"

struct adapters;
struct request;
struct request_watcher;

/* Each member is optional, and gives an error code. */
struct request_class {
    /* Starts a persistent request; only those have it. */
    int (*start)(struct request *request);

    /* Gives the outcome of one that is done, and fills the status (which may be NULL), but not its
     * MPI_ERROR. It may be called more than once. Without it, the status is the empty one. */
    int (*report)(struct request *request, MPI_Status *status);

    /* Without it, MPI_Cancel is an error. */
    int (*cancel)(struct request *request);

    /* Frees what the request holds, once it is done or inactive. */
    int (*dispose)(struct request *request);

    bool must_be_awaited;      /* MPI_Request_free is an error while it is active */
    bool is_completed_by_user; /* who needs its handle for that, even after MPI_Request_free */
};

struct request {
    /* An operation ends with complete(&request->completion), whose `notify` is this module's. */
    union {
        struct completion completion;
        struct send send;
        struct receive receive;
        struct {
            struct completion reserved;
            void *state; /* for the other classes */
        };
    };

    const struct request_class *class; /* NULL while it is unused */
    struct object *owner;              /* a reference to what errors are raised on, or NULL */
    union {
        struct datatype *type; /* a reference that the operation needs, or NULL */
        struct request *next_unused;
    };
    int handle;
    bool active;
    bool orphaned; /* the user has freed it */
};

/* A request that is not done, and is active unless it is persistent. It takes a reference to the
 * owner. NULL, with the failure described, if memory has run out. */
struct request *request_new(const struct request_class *class, void *owner);

/* Likewise, with a zeroed `state` from the heap, for the class's `dispose` to free. */
struct request *request_with_state(const struct request_class *class, void *owner, size_t size);

/* A `dispose` for a state that holds nothing else. */
int request_free_state(struct request *request);

/* Disposes of a request that is done, or was never started. */
int request_destroy(struct request *request);

/* Completes a flawless request, without a status. Given any other handle, it does nothing and says
 * so. Only a class without `dispose` may let the engine find its requests flawless. */
bool request_retire(MPI_Request *handle);

/* The request's class has `report` and `dispose`, and is not compared with any. False if memory has
 * run out. */
bool request_watch(struct request *request, struct request_watcher *watcher);

/* Says how a generalized request's callbacks are called. */
void generalized_adapt(struct request *request, const struct adapters *adapters);

/* NULL unless the user holds this handle. */
struct request *request_find(MPI_Request handle);

/* Describes why request_find found nothing for the named argument, and gives the error class. */
COLD int fail_request(const char *name, MPI_Request handle);

/* The same for an element of `array_of_requests`. */
COLD int fail_request_at(int index, MPI_Request handle);

static inline MPI_Request request_handle(const struct request *request)
{
    return (MPI_Request)(intptr_t)request->handle;
}

#endif

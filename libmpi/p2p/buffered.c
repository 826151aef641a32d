/* Buffered sends. */
#include "error/error.h"
#include "p2p/buffer.h"
#include "p2p/message.h"
#include "procedures.h"

#include <stdlib.h>

/* A message on its way. It lasts until it is done and no request could cancel it. */
struct copy {
    struct send send;
    struct lease lease;
    struct request *request;
};

/* The state of a request. */
struct buffered {
    struct send model;
    struct copy *latest;
};

static void free_if_unused(struct copy *copy)
{
    if (copy->send.completion.done && !copy->request)
        free(copy);
}

/* A cancel makes it, and its request, end a second time. */
static void sent(struct completion *completion)
{
    struct copy *copy = container_of(completion, struct copy, send.completion);
    struct request *request = copy->request;

    if (copy->lease.buffer) {
        free(copy->send.data.base);
        lease_end(&copy->lease);
    }
    free_if_unused(copy);

    if (request && !request->completion.done) {
        request->completion.cancelled = completion->cancelled;
        complete(&request->completion);
    }
}

/* Sends a copy of what `model` describes, to a real peer. */
static int send_copy(const struct send *model, const struct comm *comm, struct request *request)
{
    size_t size = model->data.size;
    struct copy *copy = malloc(sizeof *copy);
    char *bytes = malloc(size + 1);
    int code = copy && bytes ? lease_take(&copy->lease, comm, size) : fail_no_memory();

    if (code) {
        free(bytes);
        free(copy);
        return code;
    }

    data_pack(&model->data, 0, bytes, size);
    copy->send = *model;
    copy->send.data = data_of_bytes(bytes, size);
    copy->send.completion.notify = sent;
    copy->request = request;
    if (request)
        ((struct buffered *)request->state)->latest = copy;

    engine_send(&copy->send);
    return MPI_SUCCESS;
}

int mpi_bsend(const void *buf, MPI_Count count, struct datatype *datatype, int dest, int tag,
              struct comm *comm)
{
    struct send model = {0};

    prepare_send(&model, data_of(buf, count, datatype), dest, tag, comm);
    model.urgent = true;
    return model.peer ? send_copy(&model, comm, NULL) : MPI_SUCCESS;
}

static void let_go_of_latest(struct buffered *buffered)
{
    if (buffered->latest) {
        buffered->latest->request = NULL;
        free_if_unused(buffered->latest);
    }
    buffered->latest = NULL;
}

static int start(struct request *request)
{
    struct buffered *buffered = request->state;

    let_go_of_latest(buffered);
    request->completion.done = true;
    request->completion.cancelled = false;
    if (!buffered->model.peer)
        return MPI_SUCCESS;
    return send_copy(&buffered->model, (struct comm *)request->owner, request);
}

static int cancel(struct request *request)
{
    struct copy *copy = ((struct buffered *)request->state)->latest;

    if (copy && !request->completion.cancelled) {
        request->completion.done = false;
        engine_cancel_send(&copy->send);
    }
    return MPI_SUCCESS;
}

static int dispose(struct request *request)
{
    let_go_of_latest(request->state);
    return request_free_state(request);
}

static const struct request_class nonblocking = {.cancel = cancel, .dispose = dispose};
static const struct request_class persistent = {
    .start = start,
    .cancel = cancel,
    .dispose = dispose,
};

static int new_buffered(const struct request_class *class, struct data data, int dest, int tag,
                        struct comm *comm, struct request **request)
{
    *request = request_with_state(class, comm, sizeof(struct buffered));
    if (!*request)
        return MPI_ERR_NO_MEM;

    (*request)->type = retain_type(&data);
    prepare_send(&((struct buffered *)(*request)->state)->model, data, dest, tag, comm);

    int code = class == &nonblocking ? start(*request) : MPI_SUCCESS;
    if (code)
        request_destroy(*request);
    return code;
}

int mpi_ibsend(const void *buf, MPI_Count count, struct datatype *datatype, int dest, int tag,
               struct comm *comm, struct request **request)
{
    return new_buffered(&nonblocking, data_of(buf, count, datatype), dest, tag, comm, request);
}

int mpi_bsend_init(const void *buf, MPI_Count count, struct datatype *datatype, int dest, int tag,
                   struct comm *comm, struct request **request)
{
    return new_buffered(&persistent, data_of(buf, count, datatype), dest, tag, comm, request);
}

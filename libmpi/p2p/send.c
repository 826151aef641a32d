/* Standard, ready and synchronous sends. */
#include "engine/progress.h"
#include "p2p/message.h"
#include "procedures.h"

OUT_OF_LINE static int send_and_wait(struct data data, int dest, int tag, const struct comm *comm,
                                     bool synchronous)
{
    struct send send;

    send.completion.notify = NULL;
    prepare_send(&send, data, dest, tag, comm);
    send.synchronous = synchronous;
    send.urgent = true;

    /* Another thread may free the type meanwhile. */
    struct datatype *type = retain_type(&data);
    start_send(&send);
    engine_wait(&send.completion);
    object_release(type);
    return MPI_SUCCESS;
}

int mpi_send(const void *buf, MPI_Count count, struct datatype *datatype, int dest, int tag,
             struct comm *comm)
{
    struct data data = data_of(buf, count, datatype);

    if (likely(dest != MPI_PROC_NULL) &&
        engine_send_now(comm_peer(comm, dest), envelope_from(comm, comm->rank, tag), &data, true))
        return MPI_SUCCESS;
    return send_and_wait(data, dest, tag, comm, false);
}

int mpi_ssend(const void *buf, MPI_Count count, struct datatype *datatype, int dest, int tag,
              struct comm *comm)
{
    return send_and_wait(data_of(buf, count, datatype), dest, tag, comm, true);
}

__attribute__((flatten)) static int start(struct request *request)
{
    start_send(&request->send);
    return MPI_SUCCESS;
}

static int cancel(struct request *request)
{
    if (request->send.peer)
        engine_cancel_send(&request->send);
    return MPI_SUCCESS;
}

static const struct request_class nonblocking = {.cancel = cancel};
static const struct request_class persistent = {.start = start, .cancel = cancel};

static int new_send(const struct request_class *class, bool synchronous, struct data data, int dest,
                    int tag, struct comm *comm, struct request **result)
{
    struct request *request = *result = request_new(class, comm);

    if (unlikely(!request))
        return MPI_ERR_NO_MEM;

    request->type = retain_type(&data);
    prepare_send(&request->send, data, dest, tag, comm);
    request->send.synchronous = synchronous;
    return class == &nonblocking ? start(request) : MPI_SUCCESS;
}

int mpi_isend(const void *buf, MPI_Count count, struct datatype *datatype, int dest, int tag,
              struct comm *comm, struct request **request)
{
    return new_send(&nonblocking, false, data_of(buf, count, datatype), dest, tag, comm, request);
}

int mpi_issend(const void *buf, MPI_Count count, struct datatype *datatype, int dest, int tag,
               struct comm *comm, struct request **request)
{
    return new_send(&nonblocking, true, data_of(buf, count, datatype), dest, tag, comm, request);
}

int mpi_send_init(const void *buf, MPI_Count count, struct datatype *datatype, int dest, int tag,
                  struct comm *comm, struct request **request)
{
    return new_send(&persistent, false, data_of(buf, count, datatype), dest, tag, comm, request);
}

int mpi_ssend_init(const void *buf, MPI_Count count, struct datatype *datatype, int dest, int tag,
                   struct comm *comm, struct request **request)
{
    return new_send(&persistent, true, data_of(buf, count, datatype), dest, tag, comm, request);
}

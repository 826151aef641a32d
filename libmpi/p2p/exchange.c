/* The Sendrecv family. */
#include "engine/progress.h"
#include "error/error.h"
#include "p2p/message.h"
#include "procedures.h"

#include <stdlib.h>

/* One side of an exchange. */
struct side {
    struct data data;
    int rank;
    int tag;
};

struct exchange {
    struct send send;
    struct receive receive;
    struct request *request;
    char copy[]; /* what is sent, if the receive replaces it */
};

int mpi_sendrecv(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype, int dest,
                 int sendtag, void *recvbuf, MPI_Count recvcount, struct datatype *recvtype,
                 int source, int recvtag, struct comm *comm, MPI_Status *status)
{
    struct send send;
    struct receive receive;

    /* The send goes first: the peer may be waiting for it. */
    send.completion.notify = NULL;
    prepare_send(&send, data_of(sendbuf, sendcount, sendtype), dest, sendtag, comm);
    send.urgent = true;
    start_send(&send);

    receive.completion.notify = NULL;
    prepare_receive(&receive, data_of(recvbuf, recvcount, recvtype), source, recvtag, comm);
    receive.urgent = true;
    start_receive(&receive);

    engine_wait(&receive.completion);
    engine_wait(&send.completion);
    return receive_outcome(&receive, status);
}

static void complete_if_both_done(struct exchange *exchange)
{
    if (exchange->send.completion.done && exchange->receive.completion.done)
        complete(&exchange->request->completion);
}

static void sent(struct completion *completion)
{
    complete_if_both_done(container_of(completion, struct exchange, send.completion));
}

static void received(struct completion *completion)
{
    complete_if_both_done(container_of(completion, struct exchange, receive.completion));
}

static int report(struct request *request, MPI_Status *status)
{
    return receive_outcome(&((struct exchange *)request->state)->receive, status);
}

static int dispose(struct request *request)
{
    struct exchange *exchange = request->state;

    object_release(exchange->send.data.type);
    object_release(exchange->receive.data.type);
    free(exchange);
    return MPI_SUCCESS;
}

/* The status tells of the receive, so the send is left alone unless that has been cancelled. */
static int cancel(struct request *request)
{
    struct exchange *exchange = request->state;

    engine_cancel_receive(&exchange->receive);
    if (exchange->receive.completion.cancelled && exchange->send.peer) {
        request->completion.done = false;
        engine_cancel_send(&exchange->send);
        complete_if_both_done(exchange);
    }
    return MPI_SUCCESS;
}

static const struct request_class exchange_class = {
    .report = report,
    .cancel = cancel,
    .dispose = dispose,
};

static int start_exchange(struct side to, struct side from, bool replaces, struct comm *comm,
                          struct request **request)
{
    size_t copied = replaces && to.rank != MPI_PROC_NULL ? to.data.size : 0;

    *request = request_with_state(&exchange_class, comm, sizeof(struct exchange) + copied);
    if (!*request)
        return MPI_ERR_NO_MEM;

    struct exchange *exchange = (*request)->state;
    exchange->request = *request;
    if (copied) {
        data_pack(&to.data, 0, exchange->copy, copied);
        to.data = data_of_bytes(exchange->copy, copied);
    }
    retain_type(&to.data);
    retain_type(&from.data);

    exchange->send.completion.notify = sent;
    prepare_send(&exchange->send, to.data, to.rank, to.tag, comm);
    start_send(&exchange->send);

    exchange->receive.completion.notify = received;
    prepare_receive(&exchange->receive, from.data, from.rank, from.tag, comm);
    start_receive(&exchange->receive);
    return MPI_SUCCESS;
}

int mpi_isendrecv(const void *sendbuf, MPI_Count sendcount, struct datatype *sendtype, int dest,
                  int sendtag, void *recvbuf, MPI_Count recvcount, struct datatype *recvtype,
                  int source, int recvtag, struct comm *comm, struct request **request)
{
    struct side to = {data_of(sendbuf, sendcount, sendtype), dest, sendtag};
    struct side from = {data_of(recvbuf, recvcount, recvtype), source, recvtag};

    return start_exchange(to, from, false, comm, request);
}

int mpi_isendrecv_replace(void *buf, MPI_Count count, struct datatype *datatype, int dest,
                          int sendtag, int source, int recvtag, struct comm *comm,
                          struct request **request)
{
    struct data data = data_of(buf, count, datatype);

    return start_exchange((struct side){data, dest, sendtag}, (struct side){data, source, recvtag},
                          true, comm, request);
}

int mpi_sendrecv_replace(void *buf, MPI_Count count, struct datatype *datatype, int dest,
                         int sendtag, int source, int recvtag, struct comm *comm,
                         MPI_Status *status)
{
    struct request *request;
    int code =
        mpi_isendrecv_replace(buf, count, datatype, dest, sendtag, source, recvtag, comm, &request);

    return code ? code : mpi_wait(&(MPI_Request){request_handle(request)}, status);
}

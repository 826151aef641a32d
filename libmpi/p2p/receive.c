/* Receives. */
#include "datatype/signature.h"
#include "engine/progress.h"
#include "error/error.h"
#include "p2p/message.h"
#include "procedures.h"

static COLD int fail_truncated(const struct receive *receive)
{
    return fail(MPI_ERR_TRUNCATE,
                "the message from rank %d with tag %d has %zu bytes, but count and datatype give "
                "room for %zu",
                receive->envelope.source, receive->envelope.tag, receive->message_size,
                receive->data.size);
}

int check_message_size(const struct receive *receive)
{
    size_t size = receive->message_size;

    if (size > receive->data.size)
        return fail_truncated(receive);
    if (size == receive->data.size ||
        signature_convert(receive->data.type->signature, (MPI_Count)size, IN_BYTES, IN_ELEMENTS) !=
            MPI_UNDEFINED)
        return MPI_SUCCESS;

    return fail(MPI_ERR_TYPE,
                "the message from rank %d with tag %d has %zu bytes, which end inside a basic "
                "element of datatype; it was sent as other types",
                receive->envelope.source, receive->envelope.tag, size);
}

int mpi_recv(void *buf, MPI_Count count, struct datatype *datatype, int source, int tag,
             struct comm *comm, MPI_Status *status)
{
    struct receive receive;

    receive.completion.notify = NULL;
    prepare_receive(&receive, data_of(buf, count, datatype), source, tag, comm);
    receive.urgent = true;

    start_receive(&receive);
    engine_wait(&receive.completion);
    return receive_outcome(&receive, status);
}

__attribute__((flatten)) static int start(struct request *request)
{
    start_receive(&request->receive);
    return MPI_SUCCESS;
}

static int report(struct request *request, MPI_Status *status)
{
    return receive_outcome(&request->receive, status);
}

static int cancel(struct request *request)
{
    engine_cancel_receive(&request->receive);
    return MPI_SUCCESS;
}

const struct request_class receive_class = {.report = report, .cancel = cancel};
static const struct request_class persistent = {.start = start, .report = report, .cancel = cancel};

static int new_receive(const struct request_class *class, struct data data, int source, int tag,
                       struct comm *comm, struct request **result)
{
    struct request *request = *result = request_new(class, comm);

    if (unlikely(!request))
        return MPI_ERR_NO_MEM;

    request->type = retain_type(&data);
    prepare_receive(&request->receive, data, source, tag, comm);
    return class == &receive_class ? start(request) : MPI_SUCCESS;
}

int mpi_irecv(void *buf, MPI_Count count, struct datatype *datatype, int source, int tag,
              struct comm *comm, struct request **request)
{
    return new_receive(&receive_class, data_of(buf, count, datatype), source, tag, comm, request);
}

int mpi_recv_init(void *buf, MPI_Count count, struct datatype *datatype, int source, int tag,
                  struct comm *comm, struct request **request)
{
    return new_receive(&persistent, data_of(buf, count, datatype), source, tag, comm, request);
}

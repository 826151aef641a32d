#include "engine/progress.h"
#include "p2p/partitioned.h"
#include "procedures.h"

#include <stdlib.h>
#include <sys/param.h>

/* One of the sender's partitions, which need not line up with the receiver's. */
struct piece {
    struct receive receive;
    struct receiver *receiver;
    size_t offset;
};

struct receiver {
    struct request *request; /* NULL once that is gone */
    struct data data;
    int partitions;

    struct greeting greeting;
    struct receive greeting_receive;
    struct task awaiting_greeting; /* runs if the request starts before the greeting is here */

    struct piece *pieces;
    char *staging; /* if the data has gaps, and pieces end within its elements */
    bool posted;
    size_t missing;
};

static void free_if_unused(struct receiver *receiver)
{
    if (receiver->request || !receiver->greeting_receive.completion.done)
        return;

    free(receiver->pieces);
    free(receiver->staging);
    free(receiver);
}

static void greeted(struct completion *completion)
{
    struct receiver *receiver =
        container_of(completion, struct receiver, greeting_receive.completion);

    task_wake(&receiver->awaiting_greeting);
    free_if_unused(receiver);
}

static void count_arrival(struct receiver *receiver)
{
    if (--receiver->missing == 0)
        complete(&receiver->request->completion);
}

static void piece_arrived(struct completion *completion)
{
    struct piece *piece = container_of(completion, struct piece, receive.completion);
    const struct data *bytes = &piece->receive.data;

    if (piece->receiver->staging)
        data_unpack(&piece->receiver->data, piece->offset, bytes->base, bytes->size);
    count_arrival(piece->receiver);
}

static struct data room_for(const struct receiver *receiver, size_t offset, size_t size)
{
    struct datatype *type = receiver->staging ? NULL : receiver->data.type;
    uintptr_t base = (uintptr_t)(receiver->staging ? receiver->staging : receiver->data.base);

    if (type && offset > 0)
        offset = offset / (size_t)type->size * (size_t)type->extent;
    return (struct data){(char *)(base + offset), size, type};
}

static void make_pieces(struct receiver *receiver)
{
    const struct greeting *greeting = &receiver->greeting;
    const struct datatype *type = receiver->data.type;
    size_t size = receiver->data.size;
    bool is_staged = type && size > 0 && greeting->partition_size % (size_t)type->size != 0;

    receiver->pieces = calloc(greeting->partitions + 1, sizeof(struct piece));
    receiver->staging = is_staged ? malloc(size) : NULL;
    if (!receiver->pieces || (is_staged && !receiver->staging))
        fatal("out of memory for receiving %" PRIu64 " partitions", greeting->partitions);

    for (size_t i = 0; i < greeting->partitions; i++) {
        struct piece *piece = &receiver->pieces[i];

        piece->receiver = receiver;
        piece->offset = MIN(i * greeting->partition_size, size);
        piece->receive.completion.notify = piece_arrived;
        piece->receive.pattern = (struct envelope){
            greeting->context, receiver->greeting_receive.envelope.source, (int32_t)i};
        piece->receive.data =
            room_for(receiver, piece->offset, MIN(greeting->partition_size, size - piece->offset));
    }
}

static void post_pieces(struct receiver *receiver)
{
    if (!receiver->pieces)
        make_pieces(receiver);

    receiver->posted = true;
    receiver->missing = receiver->greeting.partitions + 1;
    for (size_t i = 0; i < receiver->greeting.partitions; i++)
        engine_receive(&receiver->pieces[i].receive);
    count_arrival(receiver);
}

static enum task_state post_when_greeted(struct task *task)
{
    struct receiver *receiver = container_of(task, struct receiver, awaiting_greeting);

    if (!receiver->greeting_receive.completion.done)
        return TASK_PARKED;

    post_pieces(receiver);
    return TASK_OVER;
}

static int start(struct request *request)
{
    struct receiver *receiver = request->state;

    if (receiver->greeting_receive.completion.done)
        post_pieces(receiver);
    else
        task_start(&receiver->awaiting_greeting);
    return MPI_SUCCESS;
}

static int report(struct request *request, MPI_Status *status)
{
    const struct receiver *receiver = request->state;
    struct receive whole = receiver->greeting_receive;

    whole.data = receiver->data;
    whole.message_size = receiver->greeting.partitions * receiver->greeting.partition_size;

    /* Programs written for MPICH read the error from this status too. */
    int code = receive_outcome(&whole, status);
    if (status != MPI_STATUS_IGNORE)
        status->MPI_ERROR = code;
    return code;
}

/* The greeting must still be received, or a later request would take it for its own. */
static int dispose(struct request *request)
{
    struct receiver *receiver = request->state;

    receiver->request = NULL;
    free_if_unused(receiver);
    return MPI_SUCCESS;
}

static const struct request_class receiver_class = {
    .start = start,
    .report = report,
    .dispose = dispose,
    .must_be_awaited = true,
};

static void expect_greeting(struct receiver *receiver, int source, int tag, const struct comm *comm)
{
    struct receive *receive = &receiver->greeting_receive;

    receiver->awaiting_greeting.step = post_when_greeted;
    prepare_receive(receive, data_of_bytes(&receiver->greeting, sizeof receiver->greeting), source,
                    tag, comm);
    receive->pattern.context = comm->context + TRAFFIC_PARTITIONED;
    receive->completion.notify = greeted;
    start_receive(receive);
}

int mpi_precv_init(void *buf, int partitions, MPI_Count count, struct datatype *datatype,
                   int source, int tag, struct comm *comm, struct info *info,
                   struct request **request)
{
    int code = check_total_size(partitions, count, datatype);

    (void)info;
    if (code)
        return code;

    *request = request_with_state(&receiver_class, comm, sizeof(struct receiver));
    if (!*request)
        return MPI_ERR_NO_MEM;

    struct data data = data_of(buf, partitions * count, datatype);
    struct receiver *receiver = (*request)->state;
    (*request)->type = retain_type(&data);
    receiver->request = *request;
    receiver->data = data;
    receiver->partitions = partitions;
    expect_greeting(receiver, source, tag, comm);
    return MPI_SUCCESS;
}

static bool has_arrived(const struct receiver *receiver, int partition)
{
    size_t size = receiver->data.size / (size_t)receiver->partitions;
    size_t piece_size = receiver->greeting.partition_size;
    size_t end = (size_t)(partition + 1) * size;

    if (!receiver->posted || piece_size == 0)
        return receiver->request->completion.done;

    for (size_t i = (end - size) / piece_size;
         i < receiver->greeting.partitions && i * piece_size < end; i++)
        if (!receiver->pieces[i].receive.completion.done)
            return false;
    return true;
}

int mpi_parrived(struct request *request, int partition, int *flag)
{
    *flag = true;
    if (!request)
        return MPI_SUCCESS;

    if (request->class != &receiver_class) {
        error_blame(request->owner);
        return fail(MPI_ERR_REQUEST, "request %#x is not a partitioned receive",
                    (unsigned)request->handle);
    }

    const struct receiver *receiver = request->state;
    int code = check_partition("partition", partition, request, receiver->partitions);
    if (code || !request->active)
        return code;

    if (!has_arrived(receiver, partition))
        engine_poll();
    *flag = has_arrived(receiver, partition);
    return MPI_SUCCESS;
}

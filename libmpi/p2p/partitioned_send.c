#include "p2p/partitioned.h"
#include "procedures.h"

#include <stdlib.h>

struct partition {
    struct send send;
    struct sender *sender;
    bool ready;
};

struct sender {
    struct request *request; /* NULL once that is gone */
    struct greeting greeting;
    struct send greeting_send;

    int count;
    int unsent;
    struct partition partitions[];
};

static void free_if_unused(struct sender *sender)
{
    if (!sender->request && sender->greeting_send.completion.done)
        free(sender);
}

static void greeted(struct completion *completion)
{
    free_if_unused(container_of(completion, struct sender, greeting_send.completion));
}

static void partition_sent(struct completion *completion)
{
    struct sender *sender = container_of(completion, struct partition, send.completion)->sender;

    if (--sender->unsent == 0)
        complete(&sender->request->completion);
}

static int start(struct request *request)
{
    struct sender *sender = request->state;

    sender->unsent = sender->count;
    for (int i = 0; i < sender->count; i++)
        sender->partitions[i].ready = false;

    if (sender->count == 0)
        complete(&request->completion);
    return MPI_SUCCESS;
}

static int dispose(struct request *request)
{
    struct sender *sender = request->state;

    sender->request = NULL;
    free_if_unused(sender);
    return MPI_SUCCESS;
}

static const struct request_class sender_class = {
    .start = start,
    .dispose = dispose,
    .must_be_awaited = true,
};

static void greet(struct sender *sender, size_t partition_size, int dest, int tag,
                  const struct comm *comm)
{
    static uint64_t serial;
    uint64_t context = context_derive(comm->context + TRAFFIC_PARTITIONED, serial++);
    struct send *send = &sender->greeting_send;

    sender->greeting = (struct greeting){context, (uint64_t)sender->count, partition_size};
    prepare_send(send, data_of_bytes(&sender->greeting, sizeof sender->greeting), dest, tag, comm);
    send->envelope.context = comm->context + TRAFFIC_PARTITIONED;
    send->completion.notify = greeted;
    start_send(send);
}

int mpi_psend_init(const void *buf, int partitions, MPI_Count count, struct datatype *datatype,
                   int dest, int tag, struct comm *comm, struct info *info,
                   struct request **request)
{
    int code = check_total_size(partitions, count, datatype);

    (void)info;
    if (code)
        return code;

    *request = request_with_state(
        &sender_class, comm, sizeof(struct sender) + (size_t)partitions * sizeof(struct partition));
    if (!*request)
        return MPI_ERR_NO_MEM;

    struct sender *sender = (*request)->state;
    (*request)->type = object_retain(datatype);
    sender->request = *request;
    sender->count = partitions;
    greet(sender, (size_t)(count * datatype->size), dest, tag, comm);

    for (int i = 0; i < partitions; i++) {
        struct partition *partition = &sender->partitions[i];
        const void *first = (void *)((uintptr_t)buf + (uintptr_t)(i * count * datatype->extent));

        prepare_send(&partition->send, data_of(first, count, datatype), dest, i, comm);
        partition->send.envelope.context = sender->greeting.context;
        partition->send.completion.notify = partition_sent;
        partition->sender = sender;
    }
    return MPI_SUCCESS;
}

static int check_started_partition(const char *name, int partition, const struct request *request)
{
    if (request->class == &sender_class && request->active)
        return check_partition(name, partition, request, ((struct sender *)request->state)->count);

    error_blame(request->owner);
    return fail(MPI_ERR_REQUEST, "request %#x is not a partitioned send that has been started",
                (unsigned)request->handle);
}

int mpi_pready(int partition, struct request *request)
{
    int code = check_started_partition("partition", partition, request);

    if (code)
        return code;

    struct sender *sender = request->state;
    if (sender->partitions[partition].ready) {
        error_blame(request->owner);
        return fail(MPI_ERR_ARG, "partition is %d, which has been marked ready already", partition);
    }

    sender->partitions[partition].ready = true;
    start_send(&sender->partitions[partition].send);
    return MPI_SUCCESS;
}

int mpi_pready_range(int partition_low, int partition_high, struct request *request)
{
    int code = check_started_partition("partition_low", partition_low, request);

    if (code || (code = check_started_partition("partition_high", partition_high, request)))
        return code;
    if (partition_high < partition_low) {
        error_blame(request->owner);
        return fail(MPI_ERR_ARG, "partition_high is %d, but partition_low is %d", partition_high,
                    partition_low);
    }

    for (int partition = partition_low; partition <= partition_high && !code; partition++)
        code = mpi_pready(partition, request);
    return code;
}

int mpi_pready_list(int length, const int array_of_partitions[], struct request *request)
{
    int code = MPI_SUCCESS;

    for (int i = 0; i < length && !code; i++)
        code = mpi_pready(array_of_partitions[i], request);
    return code;
}

/* Episodes of point-to-point communication. */
#include "soak.h"

#define MOST_MESSAGES 40
#define TAGS 3

struct message {
    int source;
    int dest;
    int tag;
    int count;
    int salt;
    int mode;
    uint64_t dice;
    struct cargo out;
    struct cargo in;
};

static struct message roll_message(struct stage *stage)
{
    struct message message;

    message.source = roll(stage, stage->size);
    message.dest = roll(stage, stage->size);
    message.tag = roll(stage, TAGS);
    message.count = roll_count(stage, 18);
    message.salt = roll(stage, 1000);
    message.mode = roll(stage, 12);
    message.dice = random_next(&stage->dice);
    return message;
}

static void start_send(const struct stage *stage, struct message *message, MPI_Request *request)
{
    const struct cargo *out = &message->out;

    message->out = new_cargo(message->dice, message->count);
    fill_cargo(out, message->salt, message->source);
    (message->mode % 3 == 0   ? MPI_Isend
     : message->mode % 3 == 1 ? MPI_Issend
                              : MPI_Ibsend)(out->memory, out->type_count, out->type, message->dest,
                                            message->tag, stage->comm, request);
}

/* Receives are made in the order of the sends, so any tag fits, and so does any probe. */
static void start_receive(const struct stage *stage, struct message *message, bool may_wait,
                          MPI_Request *request)
{
    const struct cargo *in = &message->in;
    int tag = message->mode % 2 ? MPI_ANY_TAG : message->tag;
    MPI_Message matched;
    MPI_Status status;
    int count;

    message->in = new_cargo(~message->dice, message->count);
    if (!may_wait || message->mode < 6) {
        MPI_Irecv(in->memory, in->type_count, in->type, message->source, tag, stage->comm, request);
        return;
    }

    MPI_Mprobe(message->source, tag, stage->comm, &matched, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK_EQUAL(count, message->count);
    CHECK_EQUAL(status.MPI_TAG, message->tag);
    MPI_Imrecv(in->memory, in->type_count, in->type, &matched, request);
}

static void complete(int manner, int count, MPI_Request requests[])
{
    int indices[2 * MOST_MESSAGES];
    int done = 0;

    while (manner == 0 && !done)
        MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE);
    while (manner == 1 && done != MPI_UNDEFINED)
        MPI_Waitany(count, requests, &done, MPI_STATUS_IGNORE);
    while (manner == 2 && done != MPI_UNDEFINED)
        MPI_Waitsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

void exchange_messages(struct stage *stage)
{
    struct message messages[MOST_MESSAGES];
    MPI_Request requests[2 * MOST_MESSAGES];
    int count = 1 + roll(stage, MOST_MESSAGES);
    bool receives_first = roll(stage, 1 << 16) >> stage->rank % 16 & 1;
    int started = 0;

    for (int index = 0; index < count; index++)
        messages[index] = roll_message(stage);
    MPI_Comm_attach_buffer(stage->comm, MPI_BUFFER_AUTOMATIC, 0);

    for (int pass = 0; pass < 2; pass++) {
        bool receives = (pass == 0) == receives_first;

        for (struct message *each = messages; each < messages + count; each++) {
            if (receives && each->dest == stage->rank)
                start_receive(stage, each, !receives_first, &requests[started++]);
            if (!receives && each->source == stage->rank)
                start_send(stage, each, &requests[started++]);
        }
    }
    complete(roll(stage, 8), started, requests);
    MPI_Comm_detach_buffer(stage->comm, &(void *){NULL}, &(int){0});

    for (struct message *each = messages; each < messages + count; each++) {
        if (each->source == stage->rank)
            free_cargo(&each->out);
        if (each->dest == stage->rank) {
            check_cargo(&each->in, each->salt, each->source);
            free_cargo(&each->in);
        }
    }
}

/* Each rank sends to the one that is some way ahead. */
struct shift {
    int dest;
    int source;
};

static struct shift roll_shift(struct stage *stage)
{
    int distance = roll(stage, stage->size);

    return (struct shift){(stage->rank + distance) % stage->size,
                          (stage->rank + stage->size - distance) % stage->size};
}

void restart_requests(struct stage *stage)
{
    struct shift shift = roll_shift(stage);
    int count = roll_count(stage, 16);
    struct cargo out = new_cargo(random_next(&stage->dice), count);
    struct cargo in = new_cargo(random_next(&stage->dice), count);
    MPI_Request requests[2];
    MPI_Status statuses[2];

    MPI_Recv_init(in.memory, in.type_count, in.type, MPI_ANY_SOURCE, TAGS, stage->comm,
                  &requests[0]);
    MPI_Send_init(out.memory, out.type_count, out.type, shift.dest, TAGS, stage->comm,
                  &requests[1]);
    for (int round = roll(stage, 5); round > 0; round--) {
        fill_cargo(&out, round, stage->rank);
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
        CHECK_EQUAL(statuses[0].MPI_SOURCE, shift.source);
        check_cargo(&in, round, shift.source);
    }

    /* Or a later episode's message could meet this one's wildcard. */
    MPI_Barrier(stage->comm);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    free_cargo(&out);
    free_cargo(&in);
}

void send_partitions(struct stage *stage)
{
    struct shift shift = roll_shift(stage);
    int partitions = 1 + roll(stage, 6);
    int count = roll_count(stage, 14);
    int *out = values_of(1, stage->rank, partitions * count);
    int *in = values_of(2, stage->rank, partitions * count);
    MPI_Request requests[2];

    MPI_Precv_init(in, 1, partitions * count, MPI_INT, shift.source, 0, stage->comm, MPI_INFO_NULL,
                   &requests[0]);
    MPI_Psend_init(out, partitions, count, MPI_INT, shift.dest, 0, stage->comm, MPI_INFO_NULL,
                   &requests[1]);
    MPI_Startall(2, requests);
    for (int partition = partitions - 1; partition >= 0; partition--)
        MPI_Pready(partition, requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);

    for (int index = 0; index < partitions * count; index++)
        CHECK_EQUAL(in[index], value_of(1, shift.source, index));
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    free(out);
    free(in);
}

/* Nothing can match either. */
void cancel_requests(struct stage *stage)
{
    struct shift shift = roll_shift(stage);
    int count = roll_count(stage, 17);
    int *out = values_of(0, 0, count);
    MPI_Request requests[2];
    MPI_Status statuses[2];

    MPI_Barrier(stage->comm);
    MPI_Irecv(NULL, 0, MPI_INT, shift.source, TAGS + 1, stage->comm, &requests[0]);
    MPI_Isend(out, count, MPI_INT, shift.dest, TAGS + 2, stage->comm, &requests[1]);
    MPI_Cancel(&requests[0]);
    MPI_Cancel(&requests[1]);
    MPI_Waitall(2, requests, statuses);

    for (int index = 0; index < 2; index++) {
        int is_cancelled;

        MPI_Test_cancelled(&statuses[index], &is_cancelled);
        CHECK(is_cancelled);
    }
    MPI_Barrier(stage->comm);
    free(out);
}

/* Each rank's part in a collective access. */
#include "engine/progress.h"
#include "io/aggregation.h"
#include "op/op.h"
#include "p2p/message.h"
#include "procedures.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

void send_to(const struct aggregation *all, struct send *send, int rank, enum tag tag,
             const void *bytes, size_t size)
{
    send->completion = (struct completion){0};
    prepare_send(send, data_of_bytes(bytes, size), rank, tag, all->comm);
    send->urgent = true;
    start_send(send);
}

static void receive_from(const struct aggregation *all, struct receive *receive, int rank,
                         enum tag tag, void *bytes, size_t size)
{
    receive->completion = (struct completion){0};
    prepare_receive(receive, data_of_bytes(bytes, size), rank, tag, all->comm);
    start_receive(receive);
}

size_t receive_now(const struct aggregation *all, int rank, enum tag tag, void *bytes, size_t room)
{
    struct receive receive;

    receive_from(all, &receive, rank, tag, bytes, room);
    engine_wait(&receive.completion);
    return receive.message_size;
}

static void fill_parcel(struct aggregation *all, struct parcel *parcel, struct range chunk)
{
    const struct layout *layout = &all->file->view.layout;
    size_t position = all->access->position + all->posted;
    size_t most = MIN(all->size - all->posted, all->chunk_size);
    size_t size = layout_find(layout, position, position + most, chunk.end) - position;
    struct data places = layout->places;

    parcel->done = all->posted;
    all->posted += size;
    if (size == 0)
        return;

    places.base = (char *)((uintptr_t)places.base - (uintptr_t)chunk.start);
    size_t count = list_spans(&places, position, size, all->spans);

    parcel->spans = malloc(count * sizeof(struct span) + (all->data.type ? size : 0));
    if (!parcel->spans) {
        suffer(all, chunk.start, ENOMEM);
        return;
    }

    memcpy(parcel->spans, all->spans, count * sizeof(struct span));
    parcel->span_count = count;
    parcel->size = size;
    parcel->bytes =
        all->data.type ? (char *)(parcel->spans + count) : all->data.base + parcel->done;
    if (all->data.type && all->access->writes)
        data_pack(&all->data, parcel->done, parcel->bytes, size);
}

static void post_parcel(struct aggregation *all, size_t round, int seat)
{
    struct parcel *parcel = parcel_of(all, round, seat);
    struct range chunk = chunk_of(all, round, seat);
    int rank = rank_of_seat(all, seat);

    *parcel = (struct parcel){0};
    if (!has_parcel(all, all->comm->rank, chunk))
        return;

    fill_parcel(all, parcel, chunk);
    if (seat == all->seat)
        return;

    parcel->is_sent = true;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses that the parcel has been refilled */
    send_to(all, &parcel->span_send, rank, SPANS_TAG, parcel->spans,
            parcel->span_count * sizeof(struct span));
    if (parcel->size > 0 && all->access->writes)
        send_to(all, &parcel->send, rank, BYTES_TAG, parcel->bytes, parcel->size);
    else if (parcel->size > 0)
        receive_from(all, &parcel->receive, rank, BYTES_TAG, parcel->bytes, parcel->size);
}

static void finish_parcel(const struct aggregation *all, struct parcel *parcel)
{
    bool writes = all->access->writes;

    if (parcel->is_sent)
        engine_wait(&parcel->span_send.completion);
    if (parcel->is_sent && parcel->size > 0)
        engine_wait(writes ? &parcel->send.completion : &parcel->receive.completion);
    if (!writes && all->data.type)
        data_unpack(&all->data, parcel->done, parcel->bytes, parcel->size);
    free(parcel->spans);
}

static void run_rounds(struct aggregation *all)
{
    for (int seat = 0; seat < all->aggregators; seat++)
        if (rank_of_seat(all, seat) == all->comm->rank)
            all->seat = seat;
    for (int seat = 0; seat < all->aggregators; seat++)
        post_parcel(all, 0, seat);

    for (size_t round = 0; chunk_of(all, round, 0).start < all->range.end; round++) {
        for (int seat = 0; seat < all->aggregators; seat++)
            post_parcel(all, round + 1, seat);
        if (all->seat >= 0 && chunk_of(all, round, all->seat).start < all->range.end)
            (all->access->writes ? serve_write : serve_read)(all, round);
        for (int seat = 0; seat < all->aggregators; seat++)
            finish_parcel(all, parcel_of(all, round, seat));
    }
}

/* What lies before the earliest setback has been moved. A rank with data beyond it has failed. */
static int settle(struct aggregation *all, struct outcome *outcome)
{
    size_t position = all->access->position;
    struct setback first = all->setback;
    int code = mpi_allreduce(MPI_IN_PLACE, &first, 1, datatype_of(MPI_LONG_INT),
                             object_find(&op_class, MPI_MINLOC), all->comm, BLOCKING);

    outcome->moved =
        layout_find(&all->file->view.layout, position, position + all->size, first.offset) -
        position;
    outcome->error = outcome->moved < all->size ? first.error : 0;
    return code;
}

int transfer_together(const struct file_access *access, struct outcome *outcome)
{
    struct file *file = access->file;
    struct datatype *byte = datatype_of(MPI_BYTE);
    struct aggregation all = {
        .access = access,
        .file = file,
        .comm = file->comm,
        .data = data_of(access->memory.buffer, access->memory.count, access->memory.type),
        .size = access->size,
        .chunk_size = file->hints.buffer_size,
        .aggregators = file->hints.aggregators,
        .seat = -1,
        .setback = {DISK_LIMIT, 0},
    };
    struct intent own = own_intent(&all);
    int code = mpi_allgather(&own, sizeof own, byte, file->intents, sizeof own, byte, file->comm,
                             BLOCKING);

    if (code)
        return code;

    if (own.buffer_size && plan_aggregation(&all)) {
        run_rounds(&all);
        return settle(&all, outcome);
    }

    *outcome = transfer_alone(access);
    return MPI_SUCCESS;
}

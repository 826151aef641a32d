/* Collective accesses, in two phases. The file is cut into chunks, which are dealt to the
 * aggregators in turn, one to each in a round. A rank sends an aggregator a parcel: the spans that
 * it has in the chunk, and for a write their bytes. Parcels are posted a round ahead, so an
 * aggregator can fetch them while their senders are busy writing. */
#include "engine/lock.h"
#include "engine/progress.h"
#include "io/access.h"
#include "io/coverage.h"
#include "op/op.h"
#include "p2p/message.h"
#include "procedures.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

/* Runs of this mean size are moved as fast by their own ranks. */
#define LONG_RUN ((size_t)32 << 10)

/* With less than this share of its range in use, an access would take rounds that move little. */
#define SPARSENESS_LIMIT 16

/* So many ranks can each read a whole range for what it costs to hand it round. */
#define READERS_LIMIT 2

enum tag {
    SPANS_TAG,
    BYTES_TAG,
};

struct parcel {
    bool is_sent;
    size_t done; /* the bytes of the access that come before it */
    size_t size;
    char *bytes;
    size_t span_count;
    struct span *spans; /* from the heap, with the bytes unless they are the user's own */

    struct send span_send;
    struct send send;
    struct receive receive;
};

/* Where an aggregator had to stop. The error is 0 at the end of the file. An MPI_LONG_INT. */
struct setback {
    long offset;
    int error;
};

struct aggregation {
    const struct file_access *access;
    struct file *file;
    struct comm *comm;
    struct data data;
    size_t size; /* of the access, less what lies beyond the end of a file that is read */
    size_t posted;

    struct range range; /* from the start of a chunk */
    size_t chunk_size;
    int aggregators;
    int seat; /* this rank's place among them, or -1 */
    struct setback setback;

    /* In the file's workspace. */
    struct parcel *parcels; /* for two rounds */
    struct span *spans;
    struct coverage coverage;
    char *chunk;
    char *packed;
};

/* Planning. */

/* Pages that are never touched cost nothing, and those for spans mostly are not. */
static bool prepare_workspace(struct aggregation *all)
{
    struct file *file = all->file;
    size_t size = all->chunk_size;
    size_t parcels = 2 * (size_t)all->aggregators;
    size_t words = coverage_words(size);
    size_t buffer = roundup(size, KEEL_CACHE_LINE);
    size_t needed = 2 * buffer + parcels * sizeof(struct parcel) + 2 * words * sizeof(uint64_t) +
                    size * sizeof(struct span);

    if (file->workspace_size < needed) {
        free(file->workspace);
        file->workspace = aligned_alloc(KEEL_CACHE_LINE, roundup(needed, KEEL_CACHE_LINE));
        file->workspace_size = file->workspace ? needed : 0;
    }
    if (!file->workspace)
        return false;

    all->chunk = file->workspace;
    all->packed = all->chunk + buffer;
    all->parcels = (struct parcel *)(all->packed + buffer);
    all->coverage = (struct coverage){size, (uint64_t *)(all->parcels + parcels), NULL};
    all->coverage.scratch = all->coverage.bits + words;
    all->spans = (struct span *)(all->coverage.scratch + words);
    return true;
}

/* Leaves out what lies beyond the end, so that the buffer stays untouched there. */
static bool stop_at_end(struct aggregation *all)
{
    size_t position = all->access->position;
    MPI_Offset end;

    unlock();
    int error = disk_size(&all->file->disk, &end);
    lock();

    if (!error)
        all->size =
            layout_find(&all->file->view.layout, position, position + all->size, end) - position;
    return !error;
}

static bool can_aggregate(struct aggregation *all)
{
    const struct file_access *access = all->access;
    const struct file *file = all->file;
    enum choice choice = file->hints.aggregates[access->writes];
    bool may_pay = file->has_holes && all->comm->size > (access->writes ? 1 : READERS_LIMIT);

    if (choice == DISABLE || (choice == AUTOMATIC && !may_pay) || file->is_atomic)
        return false;
    if (all->size > 0 &&
        (access->stored_type != access->memory.type ||
         !layout_ascends(&file->view.layout, access->position, access->position + all->size)))
        return false;
    return (access->writes || stop_at_end(all)) && prepare_workspace(all);
}

static struct intent own_intent(struct aggregation *all)
{
    const struct layout *layout = &all->file->view.layout;
    size_t position = all->access->position;

    if (!can_aggregate(all))
        return (struct intent){0};

    struct intent intent = {
        .size = all->size,
        .buffer_size = all->chunk_size,
        .aggregators = all->aggregators,
        .insists = all->file->hints.aggregates[all->access->writes] == ENABLE,
    };
    if (all->size > 0) {
        intent.range = layout_range(layout, position, position + all->size);
        intent.runs = layout_count_runs(layout, position, position + all->size);
    }
    return intent;
}

/* Every rank comes to the same answer. */
static bool plan(struct aggregation *all)
{
    const struct intent *intents = all->file->intents;
    struct range range = {DISK_LIMIT, 0};
    double size = 0;
    double runs = 0;
    double reach = 0;

    for (const struct intent *each = intents; each < intents + all->comm->size; each++) {
        if (!each->buffer_size || each->buffer_size != intents->buffer_size ||
            each->aggregators != intents->aggregators)
            return false;
        if (each->size == 0)
            continue;

        range =
            (struct range){MIN(range.start, each->range.start), MAX(range.end, each->range.end)};
        size += (double)each->size;
        runs += (double)each->runs;
        reach += (double)range_size(each->range);
    }
    if (size == 0 || range.end > DISK_LIMIT / 2)
        return false;

    double whole = (double)range_size(range);
    bool interleaves = reach > whole * (all->access->writes ? 1 : READERS_LIMIT);

    all->range = (struct range){range.start - range.start % (MPI_Offset)all->chunk_size, range.end};
    return whole <= size * SPARSENESS_LIMIT + (double)all->chunk_size &&
           (intents->insists || (interleaves && size < runs * LONG_RUN));
}

static int rank_of_seat(const struct aggregation *all, int seat)
{
    return (int)((int64_t)seat * all->comm->size / all->aggregators);
}

static struct range chunk_of(const struct aggregation *all, size_t round, int seat)
{
    size_t index = round * (size_t)all->aggregators + (size_t)seat;
    MPI_Offset start = all->range.start + (MPI_Offset)(index * all->chunk_size);

    return (struct range){start, start + (MPI_Offset)all->chunk_size};
}

/* Whether the rank sends a parcel for the chunk, though it may be an empty one. */
static bool has_parcel(const struct aggregation *all, int rank, struct range chunk)
{
    struct range range = all->file->intents[rank].range;

    return range.start < chunk.end && chunk.start < range.end;
}

static struct parcel *parcel_of(const struct aggregation *all, size_t round, int seat)
{
    return &all->parcels[round % 2 * (size_t)all->aggregators + (size_t)seat];
}

static void suffer(struct aggregation *all, MPI_Offset offset, int error)
{
    if (offset < all->setback.offset)
        all->setback = (struct setback){offset, error};
}

/* Messages. */

static void send_to(const struct aggregation *all, struct send *send, int rank, enum tag tag,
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

static size_t receive_now(const struct aggregation *all, int rank, enum tag tag, void *bytes,
                          size_t room)
{
    struct receive receive;

    receive_from(all, &receive, rank, tag, bytes, room);
    engine_wait(&receive.completion);
    return receive.message_size;
}

/* Each rank's part. */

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

/* An aggregator's part. */

/* A rank's spans for this aggregator's chunk, and where their bytes are or are to be put. */
struct share {
    const struct span *spans;
    size_t count;
    char *bytes;
    size_t size;
};

static struct share take_share(struct aggregation *all, size_t round, int rank)
{
    const struct parcel *own = parcel_of(all, round, all->seat);
    struct share share = {all->spans, 0, all->packed, 0};

    if (rank == all->comm->rank)
        return (struct share){own->spans, own->span_count, own->bytes, own->size};

    if (has_parcel(all, rank, chunk_of(all, round, all->seat)))
        share.count =
            receive_now(all, rank, SPANS_TAG, all->spans, all->chunk_size * sizeof(struct span)) /
            sizeof(struct span);
    for (size_t i = 0; i < share.count; i++)
        share.size += share.spans[i].count * share.spans[i].size;
    return share;
}

static bool move_part(struct aggregation *all, struct range range, char *bytes)
{
    struct outcome outcome =
        disk_move(&all->file->disk, all->access->writes, range.start, bytes, range_size(range));

    if (outcome.moved < range_size(range))
        suffer(all, range.start + (MPI_Offset)outcome.moved, outcome.error);
    return outcome.moved == range_size(range);
}

static struct range shifted(struct range range, MPI_Offset distance)
{
    return (struct range){range.start + distance, range.end + distance};
}

static void write_runs(struct aggregation *all, MPI_Offset origin)
{
    struct range run = coverage_next(&all->coverage, 0);

    while (range_size(run) > 0 && move_part(all, shifted(run, origin), all->chunk + run.start))
        run = coverage_next(&all->coverage, run.end);
}

static void write_sieved(struct aggregation *all, MPI_Offset origin, struct range range)
{
    char *copy = all->packed + (range.start - origin);
    int error = disk_fetch(&all->file->disk, range, copy);

    if (error) {
        suffer(all, range.start, error);
        return;
    }

    for (struct range run = coverage_next(&all->coverage, 0); range_size(run) > 0;
         run = coverage_next(&all->coverage, run.end))
        keel_copy(all->packed + run.start, all->chunk + run.start, range_size(run));
    move_part(all, range, copy);
}

static void write_chunk(struct aggregation *all, MPI_Offset origin)
{
    struct range range = coverage_next(&all->coverage, 0);
    size_t runs = 0;

    for (struct range run = range; range_size(run) > 0;
         run = coverage_next(&all->coverage, run.end)) {
        range.end = run.end;
        runs++;
    }
    if (runs == 0)
        return;

    range = shifted(range, origin);
    struct permit permit = write_begin(all->file, range, worth_sieving(range, runs));

    if (permit.error)
        suffer(all, range.start, permit.error);
    else if (permit.sieves)
        write_sieved(all, origin, range);
    else
        write_runs(all, origin);
    write_end(all->file, permit);
}

static void serve_write(struct aggregation *all, size_t round)
{
    coverage_clear(&all->coverage);

    for (int i = 0; i < all->comm->size; i++) {
        int rank = (all->comm->rank + i) % all->comm->size;
        struct share share = take_share(all, round, rank);

        if (i > 0 && share.size > 0)
            receive_now(all, rank, BYTES_TAG, share.bytes, share.size);
        scatter_spans(share.spans, share.count, all->chunk, share.bytes);
        for (size_t span = 0; span < share.count; span++)
            coverage_add(&all->coverage, &share.spans[span]);
    }

    unlock();
    write_chunk(all, chunk_of(all, round, all->seat).start);
    lock();
}

static void serve_read(struct aggregation *all, size_t round)
{
    struct range chunk = chunk_of(all, round, all->seat);
    struct send send;

    chunk.end = MIN(chunk.end, all->range.end);
    unlock();
    move_part(all, chunk, all->chunk);
    lock();

    for (int i = 1; i <= all->comm->size; i++) {
        int rank = (all->comm->rank + i) % all->comm->size;
        struct share share = take_share(all, round, rank);

        gather_spans(share.spans, share.count, all->chunk, share.bytes);
        if (rank != all->comm->rank && share.size > 0) {
            send_to(all, &send, rank, BYTES_TAG, share.bytes, share.size);
            engine_wait(&send.completion);
        }
    }
}

/* The whole. */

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

    if (own.buffer_size && plan(&all)) {
        run_rounds(&all);
        return settle(&all, outcome);
    }

    *outcome = transfer_alone(access);
    return MPI_SUCCESS;
}

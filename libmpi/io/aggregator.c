/* An aggregator's part in a collective access. */
#include "engine/lock.h"
#include "engine/progress.h"
#include "io/aggregation.h"

#include <sys/param.h>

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

void serve_write(struct aggregation *all, size_t round)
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

void serve_read(struct aggregation *all, size_t round)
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

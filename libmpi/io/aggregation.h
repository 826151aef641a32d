/* Collective accesses, in two phases. The file is cut into chunks, which are dealt to the
 * aggregators in turn, one to each in a round. A rank sends an aggregator a parcel: the spans that
 * it has in the chunk, and for a write their bytes. Parcels are posted a round ahead, so an
 * aggregator can fetch them while their senders are busy writing. */
#ifndef KEEL_IO_AGGREGATION_H
#define KEEL_IO_AGGREGATION_H

#include "io/access.h"
#include "io/coverage.h"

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

static inline int rank_of_seat(const struct aggregation *all, int seat)
{
    return (int)((int64_t)seat * all->comm->size / all->aggregators);
}

static inline struct range chunk_of(const struct aggregation *all, size_t round, int seat)
{
    size_t index = round * (size_t)all->aggregators + (size_t)seat;
    MPI_Offset start = all->range.start + (MPI_Offset)(index * all->chunk_size);

    return (struct range){start, start + (MPI_Offset)all->chunk_size};
}

/* Whether the rank sends a parcel for the chunk, though it may be an empty one. */
static inline bool has_parcel(const struct aggregation *all, int rank, struct range chunk)
{
    struct range range = all->file->intents[rank].range;

    return range.start < chunk.end && chunk.start < range.end;
}

static inline struct parcel *parcel_of(const struct aggregation *all, size_t round, int seat)
{
    return &all->parcels[round % 2 * (size_t)all->aggregators + (size_t)seat];
}

static inline void suffer(struct aggregation *all, MPI_Offset offset, int error)
{
    if (offset < all->setback.offset)
        all->setback = (struct setback){offset, error};
}

/* plan.c */

/* What this rank tells the others. If it can aggregate, this makes the workspace ready. */
struct intent own_intent(struct aggregation *all);

/* Whether to aggregate, from all ranks' intents. Every rank comes to the same answer. */
bool plan_aggregation(struct aggregation *all);

/* aggregate.c */
void send_to(const struct aggregation *all, struct send *send, int rank, enum tag tag,
             const void *bytes, size_t size);

/* Gives the size of the message. */
size_t receive_now(const struct aggregation *all, int rank, enum tag tag, void *bytes, size_t room);

/* aggregator.c: one round's work on this rank's chunk. */
void serve_write(struct aggregation *all, size_t round);
void serve_read(struct aggregation *all, size_t round);

#endif

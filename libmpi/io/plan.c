/* Whether and how a collective access is aggregated. */
#include "engine/lock.h"
#include "io/aggregation.h"

#include <stdlib.h>
#include <sys/param.h>

/* Runs of this mean size are moved as fast by their own ranks. */
#define LONG_RUN ((size_t)32 << 10)

/* With less than this share of its range in use, an access would take rounds that move little. */
#define SPARSENESS_LIMIT 16

/* So many ranks can each read a whole range for what it costs to hand it round. */
#define READERS_LIMIT 2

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

struct intent own_intent(struct aggregation *all)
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

bool plan_aggregation(struct aggregation *all)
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

#include "engine/match.h"

#include "engine/progress.h"

#include "engine/observation.h"

enum {
    ANY_SOURCE_BIT = 1,
    ANY_TAG_BIT = 2
};

/* Every indexed receive is older than every queued one. */
static struct {
    TAILQ_HEAD(, receive) queue;
    size_t indexed;
    size_t indexed_by_shape[PATTERN_SHAPES];
    uint64_t next_order;
    struct index index;
} posted = {.queue = TAILQ_HEAD_INITIALIZER(posted.queue), .index = EMPTY_INDEX(posted.index)};

/* Every arrival is in the queue. Those up to a shape's `last_indexed` are indexed under it. */
static struct {
    TAILQ_HEAD(arrivals, arrival) queue;
    struct arrival *last_indexed[PATTERN_SHAPES];
    struct index index;
} kept = {.queue = TAILQ_HEAD_INITIALIZER(kept.queue), .index = EMPTY_INDEX(kept.index)};

static unsigned shape_of(struct envelope pattern)
{
    return (pattern.source == MPI_ANY_SOURCE ? ANY_SOURCE_BIT : 0) |
           (pattern.tag == MPI_ANY_TAG ? ANY_TAG_BIT : 0);
}

/* The one pattern of this shape that matches the envelope. */
static struct envelope pattern_for(struct envelope envelope, unsigned shape)
{
    if (shape & ANY_SOURCE_BIT)
        envelope.source = MPI_ANY_SOURCE;
    if (shape & ANY_TAG_BIT)
        envelope.tag = MPI_ANY_TAG;
    return envelope;
}

static bool matches(struct envelope pattern, struct envelope envelope)
{
    return pattern.context == envelope.context &&
           (likely(pattern.tag == envelope.tag) || pattern.tag == MPI_ANY_TAG) &&
           (likely(pattern.source == envelope.source) || pattern.source == MPI_ANY_SOURCE);
}

void match_post(struct receive *receive)
{
    receive->stage = RECEIVE_QUEUED;
    TAILQ_INSERT_TAIL(&posted.queue, receive, queue);
}

void match_take_queued(struct receive *receive)
{
    TAILQ_REMOVE(&posted.queue, receive, queue);
}

static void index_receive(struct receive *receive)
{
    match_take_queued(receive);
    receive->stage = RECEIVE_INDEXED;
    receive->order = posted.next_order++;
    index_append(&posted.index, &receive->entry, receive->pattern);
    posted.indexed++;
    posted.indexed_by_shape[shape_of(receive->pattern)]++;
}

void match_withdraw(struct receive *receive)
{
    if (receive->stage == RECEIVE_QUEUED) {
        match_take_queued(receive);
        return;
    }

    index_remove(&posted.index, &receive->entry);
    posted.indexed--;
    posted.indexed_by_shape[shape_of(receive->pattern)]--;
}

static struct receive *find_indexed_receive(struct envelope envelope)
{
    struct receive *oldest = NULL;
    unsigned shapes = likely(posted.indexed_by_shape[0] == posted.indexed) ? 1 : PATTERN_SHAPES;

    for (unsigned shape = 0; shape < shapes; shape++) {
        if (!posted.indexed_by_shape[shape])
            continue;

        struct index_entry *entry = index_first(&posted.index, pattern_for(envelope, shape));
        if (entry && (!oldest || container_of(entry, struct receive, entry)->order < oldest->order))
            oldest = container_of(entry, struct receive, entry);
    }
    return oldest;
}

static struct receive *find_queued_receive(struct envelope envelope)
{
    struct receive *receive;

    while ((receive = TAILQ_FIRST(&posted.queue)) && unlikely(!matches(receive->pattern, envelope)))
        index_receive(receive);
    return receive;
}

struct receive *match_find_receive(struct envelope envelope)
{
    struct receive *receive = posted.indexed ? find_indexed_receive(envelope) : NULL;

    return receive ? receive : find_queued_receive(envelope);
}

struct receive *match_take_receive(struct envelope envelope)
{
    struct receive *receive = match_find_receive(envelope);

    if (receive)
        match_withdraw(receive);
    return receive;
}

struct receive *match_next_in_line(struct envelope envelope)
{
    struct receive *first = TAILQ_FIRST(&posted.queue);

    return likely(first && !posted.indexed && matches(first->pattern, envelope)) ? first : NULL;
}

struct chore *letter_chore;

void match_keep(struct arrival *arrival)
{
    if (unlikely(arrival->envelope.context == LETTER_CONTEXT))
        chore_post(letter_chore);

    arrival->indexed = 0;
    TAILQ_INSERT_TAIL(&kept.queue, arrival, queue);
}

void match_take_arrival(struct arrival *arrival)
{
    for (unsigned shapes = arrival->indexed; shapes; shapes &= shapes - 1) {
        int shape = __builtin_ctz(shapes);

        index_remove(&kept.index, &arrival->entries[shape]);
        if (kept.last_indexed[shape] == arrival)
            kept.last_indexed[shape] = TAILQ_PREV(arrival, arrivals, queue);
    }
    TAILQ_REMOVE(&kept.queue, arrival, queue);
}

static struct arrival *first_unindexed(unsigned shape)
{
    struct arrival *last = kept.last_indexed[shape];

    return last ? TAILQ_NEXT(last, queue) : TAILQ_FIRST(&kept.queue);
}

static void index_arrival(struct arrival *arrival, unsigned shape)
{
    index_append(&kept.index, &arrival->entries[shape], pattern_for(arrival->envelope, shape));
    arrival->indexed |= 1U << shape;
    kept.last_indexed[shape] = arrival;
}

static struct arrival *arrival_of(struct index_entry *entry, unsigned shape)
{
    return container_of(entry - shape, struct arrival, entries);
}

static struct arrival *search_arrivals(struct envelope pattern)
{
    unsigned shape = shape_of(pattern);
    struct index_entry *entry = index_first(&kept.index, pattern);
    struct arrival *arrival;

    if (entry)
        return arrival_of(entry, shape);

    while ((arrival = first_unindexed(shape)) && !matches(pattern, arrival->envelope))
        index_arrival(arrival, shape);
    return arrival;
}

bool match_has_receives(void)
{
    return !TAILQ_EMPTY(&posted.queue) || posted.indexed;
}

bool match_has_arrivals(void)
{
    return !TAILQ_EMPTY(&kept.queue);
}

struct arrival *match_find_arrival(struct envelope pattern)
{
    struct arrival *oldest = TAILQ_FIRST(&kept.queue);

    return !oldest || matches(pattern, oldest->envelope) ? oldest : search_arrivals(pattern);
}

static bool is_message(const struct arrival *arrival, const struct peer *peer, uint64_t sequence)
{
    return arrival->peer == peer && arrival->sequence == sequence;
}

struct arrival *match_find_recalled(struct envelope envelope, const struct peer *peer,
                                    uint64_t sequence)
{
    for (struct arrival *arrival; (arrival = first_unindexed(0));)
        index_arrival(arrival, 0);

    struct index_entry *first = index_first(&kept.index, envelope);
    if (!first)
        return NULL;

    /* From both ends, since programs cancel oldest first or newest first. */
    struct index_entry *early = first;
    struct index_entry *late = first->previous;
    do {
        if (is_message(arrival_of(early, 0), peer, sequence))
            return arrival_of(early, 0);
        if (is_message(arrival_of(late, 0), peer, sequence))
            return arrival_of(late, 0);
        early = early->next;
        late = late->previous;
    } while (early != first);
    return NULL;
}

bool match_has_arrival(void *pattern)
{
    return match_find_arrival(*(struct envelope *)pattern);
}

const struct arrival *match_next_arrival(const struct arrival *previous)
{
    return previous ? TAILQ_NEXT(previous, queue) : TAILQ_FIRST(&kept.queue);
}

void engine_visit_receives(void (*visit)(struct receive *receive, void *context), void *context)
{
    struct receive *receive;

    for (struct index_entry *entry = NULL; (entry = index_next(&posted.index, entry));)
        visit(container_of(entry, struct receive, entry), context);
    TAILQ_FOREACH (receive, &posted.queue, queue)
        visit(receive, context);
}

size_t engine_posted_receives(void)
{
    struct receive *receive;
    size_t count = posted.indexed;

    TAILQ_FOREACH (receive, &posted.queue, queue)
        count++;
    return count;
}

size_t engine_unexpected_messages(void)
{
    struct arrival *arrival;
    size_t count = 0;

    TAILQ_FOREACH (arrival, &kept.queue, queue)
        count++;
    return count;
}

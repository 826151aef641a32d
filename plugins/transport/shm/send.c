/* The sending end of a ring. */
#include "shm.h"

#include <keel/bytes.h>

#include <sys/param.h>

/* A packet needs its own lines, those that it may skip at the ring's end, and the next one. */
#define ROOM_NEEDED (2 * MOST_LINES)

/* Lines are won for writing this far ahead. A burst would otherwise wait for each in turn. Between
 * lone packets the receiver's processor fetches the next few, so they must look further. */
#define LINES_AHEAD_IN_BURST 4
#define LINES_AHEAD 12

_Static_assert(LINES_AHEAD >= MOST_LINES, "what is clear of the ring's end needs no wrapping");

static bool has_room(struct keel_link *link)
{
    const struct place *place = &link->place;

    if (__builtin_expect(lines_passed(place) <= link->room_until, true))
        return true;

    link->room_until = atomic_load_explicit(lines_consumed(place), memory_order_acquire) +
                       link->transport->ring_lines - ROOM_NEEDED;
    return lines_passed(place) <= link->room_until;
}

static bool *holds_payload(struct keel_link *link, const struct line *line)
{
    return &link->holds_payload[line - link->place.ring->lines];
}

static void stamp(struct line *line, uint16_t stamp, uint32_t label, struct keel_header header,
                  uint16_t size)
{
    line->header = header;
    atomic_store_explicit(&line->head, (uint64_t)label << 32 | (uint32_t)size << 16 | stamp,
                          memory_order_release);
}

__attribute__((noinline)) static enum keel_result attract_attention(struct keel_link *link)
{
    if (!atomic_load_explicit(&link->place.ring->polled, memory_order_relaxed))
        knock(&link->mailbox, link->node->arena->local_rank);
    keel_wake(link->node, link->receiver);
    return KEEL_DONE;
}

/* Usually the receiver is awake and polls this ring, and there is nothing to do. */
static inline enum keel_result announce(struct keel_link *link)
{
    keel_light_fence(link->node);
    if (__builtin_expect(atomic_load_explicit(&link->place.ring->polled, memory_order_relaxed) &&
                             !atomic_load_explicit(&link->sleeper->asleep, memory_order_relaxed),
                         true))
        return KEEL_DONE;
    return attract_attention(link);
}

/* Sends the packet whose payload has been written, in this many lines. */
static inline enum keel_result publish(struct keel_link *link, uint32_t label,
                                       struct keel_header header, uint16_t size, size_t lines)
{
    struct place here = link->place;

    for (size_t i = 1; i < lines; i++)
        *holds_payload(link, here.line + i) = true;
    advance(&link->place, lines);

    /* The receiver looks at the next line next, and old payload there could pass for its stamp. */
    if (__builtin_expect(*holds_payload(link, link->place.line), false)) {
        *holds_payload(link, link->place.line) = false;
        atomic_store_explicit(&link->place.line->head, here.stamp, memory_order_relaxed);
    }

    stamp(here.line, here.stamp, label, header, size);
    link->further_lines = (int)lines - 1;
    link->clear_until = here.ring->lines;

    for (size_t i = 0; i < lines; i++) {
        const struct line *ahead = link->place.line + LINES_AHEAD + i;
        bool wraps = ahead >= here.last_start + MOST_LINES;

        __builtin_prefetch(ahead - (wraps ? link->transport->ring_lines : 0), 1);
    }
    return announce(link);
}

static void *reserve_outside_ring(struct keel_link *link, size_t size)
{
    unsigned grade = shuttle_grade(size);
    uint64_t shuttle = shuttle_take(link, grade);
    void *room =
        shuttle ? keel_arena_at(link->transport->arena, shuttle) : pool_reserve(link, size);

    link->reserved = (struct pooled){shuttle, room ? (uint32_t)size : 0, grade, shuttle != 0};
    return room;
}

/* A link whose own peer is behind waits for it. One that others have left without a chunk goes on
 * through its ring alone. */
static void *reserve(struct keel_link *link, size_t *size)
{
    if (__builtin_expect(link->reserved.is_shuttle, false))
        shuttle_keep(link, link->reserved.grade, link->reserved.offset);
    link->reserved = (struct pooled){0};

    if (!has_room(link))
        return NULL;

    if (*size > INLINE_LIMIT) {
        void *room = reserve_outside_ring(link, *size);

        if (room || link->chunks_held > 0)
            return room;
        *size = INLINE_LIMIT;
    }
    return payload_of(link->place.line);
}

void *shm_reserve(struct keel_link *link, size_t *size)
{
    void *room = reserve(link, size);

    link->refused |= !room;
    return room;
}

enum keel_result shm_commit(struct keel_link *link, uint32_t label, struct keel_header header,
                            size_t size)
{
    struct pooled pooled = link->reserved;

    if (!pooled.size)
        return publish(link, label, header, (uint16_t)size, lines_for(size));

    link->reserved.is_shuttle = false;
    pooled.size = (uint32_t)size;
    if (!pooled.is_shuttle)
        pooled.offset = pool_commit(link, size);
    memcpy(link->place.line->payload, &pooled, sizeof pooled);
    return publish(link, label, header, POOLED, 1);
}

static enum keel_result send_long(struct keel_link *link, uint32_t label, struct keel_header header,
                                  const char *payload, size_t size)
{
    size_t granted = size;
    char *room = shm_reserve(link, &granted);

    if (!room || granted < size)
        return KEEL_RETRY;

    /* The receiver is polling the first line, and would take it away between two writes. */
    if (size > FIRST_LINE_PAYLOAD && !link->reserved.size) {
        keel_copy(room + FIRST_LINE_PAYLOAD, payload + FIRST_LINE_PAYLOAD,
                  size - FIRST_LINE_PAYLOAD);
        memcpy(room, payload, FIRST_LINE_PAYLOAD);
    } else if (link->reserved.is_shuttle) {
        keel_copy(room, payload, size);
    } else {
        keel_courier_copy(&link->courier, room, payload, size);
    }
    return shm_commit(link, label, header, size);
}

/* Short packets can go as far as the ring has room, and until its end or old payload is near. */
static void look_ahead(struct keel_link *link)
{
    const struct place *place = &link->place;
    ptrdiff_t lines = MIN((ptrdiff_t)(link->room_until - lines_passed(place)),
                          place->last_start + MOST_LINES - LINES_AHEAD - place->line);

    if (lines > 0) {
        const bool *next = holds_payload(link, place->line + 1);
        const bool *stale = memchr(next, true, (size_t)lines);

        link->clear_until = place->line + (stale ? stale - next : lines);
    }
}

__attribute__((noinline, flatten)) static enum keel_result
send_with_care(struct keel_link *link, uint32_t label, struct keel_header header,
               const char *payload, size_t size)
{
    enum keel_result result = send_long(link, label, header, payload, size);

    if (size <= KEEL_SHORT_COPY)
        look_ahead(link);
    return result;
}

enum keel_result shm_send(struct keel_link *link, uint32_t label, struct keel_header header,
                          const void *payload, size_t size)
{
    struct line *line = link->place.line;

    if (__builtin_expect(size > KEEL_SHORT_COPY || line >= link->clear_until, false))
        return send_with_care(link, label, header, payload, size);

    link->place.line = line + 1;
    uint16_t number = link->place.stamp++;
    keel_copy_short(line->payload, payload, size);
    stamp(line, number, label, header, (uint16_t)size);

    __builtin_prefetch(line + (label & KEEL_MORE ? 1 + LINES_AHEAD_IN_BURST : LINES_AHEAD), 1);
    return announce(link);
}

bool shm_arm(struct keel_transport *transport)
{
    for (int rank = 0; rank < transport->arena->local_size; rank++) {
        struct keel_link *link = transport->links[rank];

        if (link && link->refused) {
            link->refused = false;
            link->place.ring->sender_sleeps = true;
        }
    }
    return true;
}

/* What the two ends share: a ring of cache lines for each direction that is in use, and a mailbox
 * for each rank. A packet begins in a line that holds its own stamp, so a small one crosses from
 * core to core as that one line. */
#ifndef KEEL_SHM_RING_H
#define KEEL_SHM_RING_H

#include <keel/transport.h>

/* The low bits of `head` are a stamp that counts packets from 1; then come size and label. */
struct line {
    _Atomic uint64_t head;
    struct keel_header header;
    char payload[KEEL_CACHE_LINE - sizeof(uint64_t) - sizeof(struct keel_header)];
};

#define FIRST_LINE_PAYLOAD sizeof(((struct line *)0)->payload)

/* A payload runs on through the following lines, up to this many in all. */
#define MOST_LINES 8
#define INLINE_LIMIT (FIRST_LINE_PAYLOAD + (size_t)(MOST_LINES - 1) * KEEL_CACHE_LINE)

/* This size in a head says that the payload is a `struct pooled`, and the real one is elsewhere. */
#define POOLED UINT16_MAX

struct pooled {
    uint64_t offset;
    uint32_t size;
    uint16_t grade;
    bool is_shuttle; /* the receiver keeps the block; otherwise it is part of the sender's pool */
};

/* After the lines comes one more, in which the receiver counts those that it has finished with. */
struct ring {
    _Alignas(KEEL_CACHE_LINE) int32_t sender; /* its rank in the job */
    atomic_bool polled;                       /* the receiver needs no knock */
    atomic_bool sender_sleeps;                /* for want of room */

    _Alignas(KEEL_CACHE_LINE) struct line lines[];
};

/* Each end's view of where the next packet begins. */
struct place {
    struct line *line;
    uint16_t stamp;
    struct line *last_start; /* a longest packet still fits from here; after it, start again */
    struct ring *ring;
    uint64_t lines_of_past_laps;
};

static inline struct place first_place(struct ring *ring, size_t line_count)
{
    return (struct place){ring->lines, 1, ring->lines + line_count - MOST_LINES, ring, 0};
}

static inline uint64_t lines_passed(const struct place *place)
{
    return place->lines_of_past_laps + (size_t)(place->line - place->ring->lines);
}

static inline _Atomic uint64_t *lines_consumed(const struct place *place)
{
    return &place->last_start[MOST_LINES].head;
}

static inline char *payload_of(struct line *line)
{
    return (char *)line + offsetof(struct line, payload);
}

static inline size_t lines_for(size_t payload)
{
    return (offsetof(struct line, payload) + payload + KEEL_CACHE_LINE - 1) / KEEL_CACHE_LINE;
}

static inline void advance(struct place *place, size_t lines)
{
    place->stamp++;
    place->line += lines;

    if (__builtin_expect(place->line > place->last_start, false)) {
        place->lines_of_past_laps += (size_t)(place->last_start + MOST_LINES - place->ring->lines);
        place->line = place->ring->lines;
    }
}

/* Both arrays are by sender. A sender sets its bit after each packet on a ring that is not polled.
 */
struct mailbox {
    _Atomic uint64_t *knocks;
    uint64_t *rings;
};

static inline void knock(const struct mailbox *mailbox, int sender)
{
    atomic_fetch_or(&mailbox->knocks[sender / 64], UINT64_C(1) << sender % 64);
}

#endif

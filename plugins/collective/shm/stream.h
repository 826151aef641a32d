/* Writing and reading the streams on a board. */
#ifndef KEEL_COLLECTIVE_SHM_STREAM_H
#define KEEL_COLLECTIVE_SHM_STREAM_H

#include "ring.h"

static inline bool is_crowded(const struct keel_call *call)
{
    return call->host->node->crowded;
}

/* The longest stream that goes in one piece. Ranks that take turns on a core gain nothing from
 * reading while another writes. */
static inline size_t brief_limit(const struct keel_call *call)
{
    return is_crowded(call) ? PIECE_LIMIT : (size_t)8 << 10;
}

/* The size of a long stream's pieces: a power of two, and enough for a word for each rank. */
size_t piece_size_for(const struct keel_call *call, size_t size);

OUT_OF_LINE char *stream_reserve_slowly(struct keel_call *call, size_t size, uint32_t round,
                                        size_t piece);

/* Room for a piece of a stream of `size` bytes, or NULL if readers have yet to make it. */
static inline char *stream_reserve(struct view view, size_t size, uint32_t round, size_t piece)
{
    if (likely(size <= SLOT_BYTES && view.seat->call - view.seat->oldest.call < SLOTS))
        return slot_of(view, view.rank)->bytes;
    return stream_reserve_slowly(view.call, size, round, piece);
}

/* Posts what was last reserved. The first piece sets the size of all. */
static inline void stream_post(struct view view, size_t size, uint32_t round, size_t piece,
                               int reader)
{
    struct slot *slot = slot_of(view, view.rank);

    if (size > SLOT_BYTES)
        atomic_store_explicit(&slot->posted, round + 1, memory_order_release);

    if (round == 0) {
        if (size > SLOT_BYTES) {
            atomic_store_explicit(&slot->reduced, 0, memory_order_relaxed);
            slot->piece = (uint32_t)piece;
        }
        view.seat->lines_written = further_lines(size);
        slot->size = size;
        atomic_store_explicit(&slot->calls, view.seat->call + 1, memory_order_release);
    }
    wake(view, reader);
}

/* A rank's slot, or NULL if it has posted nothing in this call yet. */
static inline struct slot *stream_find(struct view view, int rank)
{
    struct slot *slot = slot_of(view, rank);

    if (!await_value(view.call, &slot->calls, view.seat->call + 1, view.seat->lines_read))
        return NULL;

    view.seat->lines_read = further_lines(slot->size);
    return slot;
}

/* Whether a stream that has been found has this round, which is one of its own. */
static inline bool stream_has(struct slot *slot, uint32_t round)
{
    return round == 0 || atomic_load_explicit(&slot->posted, memory_order_acquire) > round;
}

/* A piece that has been posted. */
static inline char *stream_piece(struct view view, int rank, uint32_t round)
{
    struct slot *slot = slot_of(view, rank);

    if (slot->size <= SLOT_BYTES)
        return slot->bytes;
    return ring_address(view, rank, slot->places[round % WINDOW]);
}

/* Says that this rank has read all that it needs of a piece. Once, at most. */
static inline void stream_leave(struct view view, int rank, uint32_t round)
{
    const struct slot *slot = slot_of(view, rank);

    if (slot->size > SLOT_BYTES && is_shuttle(slot->places[round % WINDOW]))
        shuttle_keep(slot->places[round % WINDOW]);
}

#endif

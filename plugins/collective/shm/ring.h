/* Where the pieces of streams go.
 *
 * A process has one ring, so its memory does not grow with its teams, and stays in the cache. One
 * team holds the ring at a time, until all that it put there has been read. Meanwhile the others
 * have the spare piece on their boards, so that no team ever waits for another.
 *
 * In a team of two, a piece goes in a shuttle if its writer has one, and the reader keeps that.
 * Having read those lines, its core holds them, so its own next piece misses no cache. */
#ifndef KEEL_COLLECTIVE_SHM_RING_H
#define KEEL_COLLECTIVE_SHM_RING_H

#include "board.h"

/* A place counts cache lines into the writer's ring, or is one of these. */
#define PLACE_SPARE 0xffff
#define PLACE_NONE 0xfffe
#define PLACE_FIRST_SHUTTLE 0x4000

#define SHUTTLE_SIZE ((size_t)32 << 10)

/* The rings of all the node's ranks. */
extern struct rings {
    char *base; /* NULL if there was no room for them */
    size_t each;
    char *shuttles; /* they follow the rings */
    size_t shuttles_size;
} rings;

void rings_open(const struct keel_arena *arena);

/* A place for this round's piece, going by the seat's `oldest`. */
uint16_t ring_take(struct keel_call *call, uint32_t round, size_t size);

static inline bool is_shuttle(uint16_t place)
{
    return place >= PLACE_FIRST_SHUTTLE && place < PLACE_NONE;
}

void shuttle_keep(uint16_t place);

/* Copies into room that has been taken. */
void ring_fill(char *room, const char *from, size_t size);

static inline char *shuttle_address(uint16_t place)
{
    return rings.shuttles + (size_t)(place - PLACE_FIRST_SHUTTLE) * SHUTTLE_SIZE;
}

static inline char *ring_address(struct view view, int rank, uint16_t place)
{
    if (is_shuttle(place))
        return shuttle_address(place);
    if (unlikely(place == PLACE_SPARE))
        return (char *)(progress_of(view.board, view.size) + view.size) +
               (size_t)rank * PIECE_LIMIT;
    return rings.base + (size_t)view.call->team->share->local_ranks[rank] * rings.each +
           (size_t)place * KEEL_CACHE_LINE;
}

#endif

/* Blocks that carry payloads to and fro between two ranks.
 *
 * Having read a payload, a core holds its lines, so an answer written into the same lines misses no
 * cache. A block from the pool must cross twice for each payload; a shuttle crosses once.
 *
 * A shuttle stays with whoever received it last. So one is made only in answer to a payload that
 * came through the peer's pool, and traffic that goes one way makes none. */
#include "shm.h"

/* Of each grade, by each end of a link. */
#define MOST_MADE 16

static size_t capacity_of(unsigned grade)
{
    return SMALLEST_SHUTTLE << grade;
}

unsigned shuttle_grade(size_t size)
{
    return 63 - (unsigned)__builtin_clzll((size - 1) / SMALLEST_SHUTTLE * 2 + 1);
}

static uint64_t *next_of(const struct keel_link *link, uint64_t shuttle)
{
    return keel_arena_at(link->transport->arena, shuttle);
}

void shuttle_keep(struct keel_link *link, unsigned grade, uint64_t shuttle)
{
    *next_of(link, shuttle) = link->shuttles[grade].first_spare;
    link->shuttles[grade].first_spare = shuttle;
}

void shuttle_earn(struct keel_link *link, unsigned grade)
{
    link->shuttles[grade].earned += link->shuttles[grade].earned < MOST_MADE;
}

__attribute__((noinline)) static uint64_t make(struct keel_link *link, unsigned grade)
{
    struct keel_transport *transport = link->transport;

    link->shuttles[grade].made++;
    if (transport->shuttle_budget < capacity_of(grade))
        return 0;

    transport->shuttle_budget -= capacity_of(grade);
    return transport->arena->allocate(capacity_of(grade));
}

uint64_t shuttle_take(struct keel_link *link, unsigned grade)
{
    struct shuttles *shuttles = &link->shuttles[grade];
    uint64_t shuttle = shuttles->first_spare;

    if (!shuttle)
        return shuttles->made < shuttles->earned ? make(link, grade) : 0;

    shuttles->first_spare = *next_of(link, shuttle);
    return shuttle;
}

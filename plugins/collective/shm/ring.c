#include "ring.h"

#include <keel/courier.h>

/* The rings of a node take about this much, within the limits for each. */
#define NODE_BUDGET ((size_t)16 << 20)
#define LARGEST_RING ((size_t)1 << 20)
#define SMALLEST_RING (4 * PIECE_LIMIT)

/* Each rank starts with this many, unless the node has too many ranks for places to tell apart. */
#define SHUTTLES 8
#define MOST_SHUTTLES (PLACE_NONE - PLACE_FIRST_SHUTTLE)

#define SHORT_PIECE ((size_t)8 << 10)
#define LEASES 256
#define LONGEST_TO_WARM 1024

struct rings rings;

/* This process's ring. Its offsets only grow. */
static struct {
    struct keel_share *holder;
    int holder_ranks;
    char *base;
    struct keel_courier courier;
    size_t to_warm;
    size_t head;
    size_t tail;

    /* The pieces that may be unread, oldest first. */
    unsigned first_lease;
    unsigned lease_count;
    struct lease {
        struct position position;
        size_t end;
    } leases[LEASES];
} ring;

/* The shuttles that this process has. Each begins with the place of the next; unused ones, which
 * are its own from the start, have not been touched. */
static struct {
    uint16_t latest; /* or 0 */
    uint16_t next_unused;
    uint16_t end_of_unused;
} shuttles;

void rings_open(const struct keel_arena *arena)
{
    if (rings.each)
        return;

    size_t ranks = (size_t)arena->local_size;

    rings.each = LARGEST_RING;
    while (rings.each > SMALLEST_RING && rings.each * ranks > NODE_BUDGET)
        rings.each /= 2;

    size_t each_has = ranks * SHUTTLES <= MOST_SHUTTLES ? SHUTTLES : 0;
    uint64_t offset = arena->area("collective.shm", (rings.each + each_has * SHUTTLE_SIZE) * ranks);
    if (!offset)
        return;

    rings.base = keel_arena_at(arena, offset);
    rings.shuttles = rings.base + rings.each * ranks;
    rings.shuttles_size = each_has * SHUTTLE_SIZE * ranks;
    ring.base = rings.base + (size_t)arena->local_rank * rings.each;
    shuttles.next_unused = (uint16_t)(PLACE_FIRST_SHUTTLE + (size_t)arena->local_rank * each_has);
    shuttles.end_of_unused = (uint16_t)(shuttles.next_unused + each_has);
}

void shuttle_keep(uint16_t place)
{
    memcpy(shuttle_address(place), &shuttles.latest, sizeof shuttles.latest);
    shuttles.latest = place;
}

static uint16_t take_shuttle(void)
{
    uint16_t place = shuttles.latest;

    if (!place)
        return shuttles.next_unused < shuttles.end_of_unused ? shuttles.next_unused++ : PLACE_NONE;

    memcpy(&shuttles.latest, shuttle_address(place), sizeof shuttles.latest);
    return place;
}

void ring_fill(char *room, const char *from, size_t size)
{
    if ((uintptr_t)room - (uintptr_t)rings.shuttles < rings.shuttles_size)
        keel_copy(room, from, size);
    else
        keel_courier_copy(&ring.courier, room, from, size);
}

static void end_leases_before(struct position oldest)
{
    while (ring.lease_count > 0 && is_before(ring.leases[ring.first_lease].position, oldest)) {
        ring.tail = ring.leases[ring.first_lease].end;
        ring.first_lease = (ring.first_lease + 1) % LEASES;
        ring.lease_count--;
    }
}

static bool take_over(struct keel_call *call)
{
    if (ring.lease_count > 0)
        end_leases_before(board_survey((struct board *)ring.holder->common, ring.holder_ranks));
    if (ring.lease_count > 0 || !rings.base)
        return false;

    if (ring.holder)
        call->host->drop(ring.holder);
    else
        keel_arena_touch(call->host->node->arena, ring.base, rings.each);
    ring.holder = call->team->share;
    ring.holder_ranks = call->team->size;
    call->host->hold(ring.holder);
    return true;
}

static uint16_t take_spare(struct seat *seat, uint32_t round)
{
    if (is_before(seat->oldest, seat->spare_free))
        return PLACE_NONE;

    seat->spare_free = (struct position){seat->call, round + 1};
    return PLACE_SPARE;
}

void ring_warm(void)
{
    for (size_t at = ring.head; at < ring.head + ring.to_warm; at += KEEL_CACHE_LINE)
        __builtin_prefetch(ring.base + (at & (rings.each - 1)), 1);
    ring.to_warm = 0;
}

/* Between distant cores, a long piece does better to bypass the caches. In a reduce-scatter, a rank
 * writes other lines than it has read. */
static bool suits_shuttle(const struct keel_call *call, size_t size)
{
    return call->team->size == 2 && call->kind != KEEL_REDUCE_SCATTER && size <= SHUTTLE_SIZE &&
           (size <= SHORT_PIECE || keel_courier_stands_aside(&ring.courier, size));
}

uint16_t ring_take(struct keel_call *call, uint32_t round, size_t size)
{
    struct seat *seat = call->team->share->own;
    uint16_t shuttle = suits_shuttle(call, size) ? take_shuttle() : PLACE_NONE;

    if (shuttle != PLACE_NONE)
        return shuttle;
    if (unlikely(ring.holder != call->team->share) && !take_over(call))
        return take_spare(seat, round);

    size_t mask = rings.each - 1;
    size_t pair = (size_t)2 * KEEL_CACHE_LINE;
    size_t begin = (ring.head & mask) + size > rings.each ? (ring.head | mask) + 1 : ring.head;
    size_t end = begin + (size + pair - 1) / pair * pair;

    end_leases_before(seat->oldest);
    if (end - ring.tail > rings.each || ring.lease_count == LEASES)
        return PLACE_NONE;

    ring.leases[(ring.first_lease + ring.lease_count++) % LEASES] =
        (struct lease){{seat->call, round}, end};
    ring.head = end;
    ring.to_warm = size <= LONGEST_TO_WARM ? size : 0;
    return (uint16_t)((begin & mask) / KEEL_CACHE_LINE);
}

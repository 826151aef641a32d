#include "stream.h"

#define SMALLEST_PIECE (RANK_LIMIT * sizeof(uint64_t))
#define UNCROWDED_PIECE ((size_t)32 << 10)

/* Enough for a reader to be at work for most of the time that the writer is. */
#define PIECES 4

size_t piece_size_for(const struct keel_call *call, size_t size)
{
    size_t piece = SMALLEST_PIECE;

    if (is_crowded(call))
        return PIECE_LIMIT;

    while (piece < UNCROWDED_PIECE && piece * PIECES < size)
        piece *= 2;
    return piece;
}

static char *try_reserve(struct view view, size_t size, uint32_t round, size_t piece)
{
    struct seat *seat = view.seat;
    struct slot *slot = slot_of(view, view.rank);

    if (seat->call >= seat->oldest.call + SLOTS)
        return NULL;
    if (size <= SLOT_BYTES)
        return slot->bytes;
    if (round >= WINDOW && !is_before((struct position){seat->call, round - WINDOW}, seat->oldest))
        return NULL;

    uint16_t place = ring_take(view.call, round, piece);

    if (place == PLACE_NONE)
        return NULL;

    slot->places[round % WINDOW] = place;
    return ring_address(view, view.rank, place);
}

/* Readers look for starved writers without a fence. So the count must be up before this rank's last
 * look for work begins, and the step that raises it cannot be that look. */
static void starve(struct view view)
{
    if (view.seat->is_starved)
        return;

    atomic_fetch_add(&view.board->starved, 1);
    view.seat->is_starved = true;
    view.seat->must_look_again = true;
}

FLATTEN char *stream_reserve_slowly(struct keel_call *call, size_t size, uint32_t round,
                                    size_t piece)
{
    struct view view = view_of(call);
    char *room = try_reserve(view, size, round, piece);

    /* In a later round this rank may have reading to do instead. */
    unsigned polls = round == 0 ? 2 * call->patience / (unsigned)view.size : 0;

    while (!room) {
        view.seat->oldest = board_survey(view.board, view.size);
        room = try_reserve(view, size, round, piece);
        if (polls-- == 0)
            break;
    }

    if (!room)
        starve(view);
    return room;
}

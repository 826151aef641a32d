/* Moves of any size and shape. A rank writes its stream, reads its parts of the others', and copies
 * its own block, a piece of each in turn. */
#include "algorithms.h"

#include <keel/courier.h>

struct __attribute__((may_alias)) move {
    struct stage stage;

    uint32_t round;
    uint32_t rounds;
    int turn;
    uint32_t shown; /* as this rank's progress */
    size_t size;
    size_t piece;
    size_t within_block;

    size_t own_copied;
    size_t own_size;
};

_Static_assert(sizeof(struct move) <= sizeof((struct keel_call){0}.state), "the state fits");

static void begin(struct view view, struct move *move)
{
    struct keel_call *call = view.call;
    struct range sources = sources_of(view, call->kind);

    *move = (struct move){.stage = move->stage, .own_size = move->stage.has_posted ? 0 : SIZE_MAX};
    move->stage.is_streaming = true;

    if (writes(view, call->kind) && !move->stage.has_posted) {
        move->size = lay_out(view, call->kind, NULL);
        move->piece =
            move->size <= brief_limit(call) ? move->size : piece_size_for(call, move->size);
        move->rounds =
            move->size <= move->piece ? 1 : (uint32_t)((move->size - 1) / move->piece + 1);
    }

    for (int rank = sources.first; rank < sources.end; rank++)
        view.seat->sources[rank] = (struct source){.round = rank == view.rank ? NO_ROUND : 0};
}

static void fill(struct view view, struct move *move, char *room, size_t size)
{
    size_t filled = 0;

    if (move->round == 0 && has_directory(view, view.call->kind)) {
        lay_out(view, view.call->kind, (uint64_t *)room);
        filled = directory_size(view);
    }

    while (filled < size) {
        struct keel_data block = outgoing_block(view, view.call->kind, move->turn);
        size_t part = least(block.size - move->within_block, size - filled);

        if (block.type)
            keel_pack(view.call, &block, move->within_block, room + filled, part);
        else if (part > 0)
            ring_fill(room + filled, block.base + move->within_block, part);
        filled += part;
        move->within_block += part;

        if (move->within_block == block.size) {
            move->within_block = 0;
            move->turn++;
        }
    }
}

static bool write_piece(struct view view, struct move *move)
{
    if (move->round == move->rounds)
        return false;

    size_t size = least(move->piece, move->size - move->round * move->piece);
    char *room = stream_reserve(view, move->size, move->round, size);

    if (!room)
        return false;

    fill(view, move, room, size);
    stream_post(view, move->size, move->round++, size, readers(view, view.call->kind));
    return true;
}

static void unpack_piece(struct view view, const struct keel_data *to, size_t offset,
                         const char *from, size_t size)
{
    size_t blocks = is_from_root(view.call->kind) ? 1 : (size_t)view.size;

    if (to->type)
        keel_unpack(view.call, to, offset, from, size);
    else if (size > 0)
        keel_copy_piece(to->base + offset, from, size, to->size * blocks);
}

static size_t piece_size_of(const struct slot *slot)
{
    return slot->size <= SLOT_BYTES ? SLOT_BYTES : slot->piece;
}

/* Finds this rank's part of a stream. */
static void locate(struct view view, int writer, const struct slot *slot, struct source *source)
{
    struct keel_call *call = view.call;
    size_t expected = incoming_block(view, call->kind, writer).size;
    struct extent part = incoming_part(view, call->kind, writer, expected);

    if (part.size > expected)
        call->host->mismatch(call, writer, part.size, expected);

    source->begin = part.begin;
    source->end = part.begin + least(part.size, expected);
    source->round =
        source->end == source->begin ? NO_ROUND : (uint32_t)(source->begin / piece_size_of(slot));
    source->is_known = true;
}

static bool read_piece(struct view view, int writer, struct source *source)
{
    struct slot *slot = source->is_known ? slot_of(view, writer) : stream_find(view, writer);
    bool is_news = slot && !source->is_known;

    if (is_news)
        locate(view, writer, slot, source);
    if (!slot || source->round == NO_ROUND || !stream_has(slot, source->round))
        return is_news;

    struct keel_data to = incoming_block(view, view.call->kind, writer);
    size_t start = source->round * piece_size_of(slot);
    size_t first = start > source->begin ? start : source->begin;
    size_t end = least(start + piece_size_of(slot), source->end);

    unpack_piece(view, &to, first - source->begin,
                 stream_piece(view, writer, source->round) + (first - start), end - first);
    stream_leave(view, writer, source->round);
    source->round = end == source->end ? NO_ROUND : source->round + 1;
    return true;
}

/* Reads a piece of each stream that has one, and gives the first round that is still needed. */
static uint32_t read_pieces(struct view view, const struct move *move, bool *has_moved)
{
    struct range sources = sources_of(view, view.call->kind);
    uint32_t needed = NO_ROUND;

    for (int rank = sources.first; rank < sources.end; rank++) {
        struct source *source = &view.seat->sources[rank];

        /* No writer is further ahead of this rank than a window. */
        if (source->round != NO_ROUND && source->round - move->shown < WINDOW)
            *has_moved |= read_piece(view, rank, source);
        if (source->round < needed)
            needed = source->round;
    }
    return needed;
}

static bool copy_own_piece(struct view view, struct move *move)
{
    struct keel_data to;
    struct keel_data from;

    if (move->own_copied == move->own_size)
        return false;

    if (!find_own_block(view, view.call->kind, &to, &from)) {
        move->own_size = 0;
        return false;
    }

    size_t piece = piece_size_for(view.call, from.size);

    if (from.size <= piece || from.type || from.size > to.size || keel_same_data(&to, &from)) {
        keel_deliver(view.call, to, from);
        move->own_size = 0;
        return true;
    }

    piece = least(piece, from.size - move->own_copied);
    unpack_piece(view, &to, move->own_copied, from.base + move->own_copied, piece);
    move->own_copied += piece;
    move->own_size = from.size;
    return true;
}

FLATTEN enum keel_progress step_as_stream(struct keel_call *call)
{
    struct view view = view_of(call);
    struct move *move = (struct move *)call->state;

    if (!move->stage.is_streaming)
        begin(view, move);

    for (bool has_moved = false;; has_moved = true) {
        bool moves = write_piece(view, move);

        moves |= copy_own_piece(view, move);

        uint32_t needed = read_pieces(view, move, &moves);

        if (needed == NO_ROUND && move->round == move->rounds && move->own_copied == move->own_size)
            return finish(view, false);

        if (needed != move->shown)
            board_show_round(call, move->shown = needed);
        else if (!moves)
            return interrupt(view, has_moved);
    }
}

const struct keel_algorithm streamed_move = {"stream", step_as_stream};

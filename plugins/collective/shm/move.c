/* Moves of any size and shape. A rank writes its stream, reads its parts of the others', and copies
 * its own block, a piece of each in turn.
 *
 * An irregular personal stream begins with a directory: where each block begins, and the end. */
#include "algorithms.h"

struct __attribute__((may_alias)) move {
    bool has_begun;

    /* The writer's. */
    uint32_t round;
    uint32_t rounds;
    int turn;
    size_t size;
    size_t piece;
    size_t within_block;

    /* The reader's. */
    uint32_t shown;
    size_t own_copied;
    size_t own_size;
};

_Static_assert(sizeof(struct move) <= sizeof((struct keel_call){0}.state), "the state fits");

static bool has_directory(const struct keel_call *call)
{
    return call->irregular && is_personal(call->kind);
}

static struct keel_data outgoing_block(struct view view, int turn)
{
    int reader = view.rank + 1 + turn;

    if (!is_personal(view.call->kind))
        return view.call->send.first;
    return keel_block(&view.call->send, reader < view.size ? reader : reader - view.size);
}

/* Gives the size of this rank's stream, and fills the directory if there is one. */
static size_t lay_out(struct view view, uint64_t *directory)
{
    const struct keel_call *call = view.call;
    size_t end = (size_t)view.size * sizeof *directory;

    if (!has_directory(call))
        return call->send.first.size * (is_personal(call->kind) ? (size_t)view.size - 1 : 1);

    for (int turn = 0; turn < view.size; turn++) {
        if (turn > 0)
            end += outgoing_block(view, turn - 1).size;
        if (directory)
            directory[turn] = end;
    }
    return end;
}

static void begin(struct view view, struct move *move)
{
    struct keel_call *call = view.call;
    struct range sources = sources_of(view, call->kind);

    if (writes(view, call->kind)) {
        move->size = lay_out(view, NULL);
        move->piece =
            move->size <= brief_limit(call) ? move->size : piece_size_for(call, move->size);
        move->rounds =
            move->size <= move->piece ? 1 : (uint32_t)((move->size - 1) / move->piece + 1);
    }

    for (int rank = sources.first; rank < sources.end; rank++)
        view.seat->sources[rank] = (struct source){.round = rank == view.rank ? NO_ROUND : 0};
    move->own_size = SIZE_MAX;
    move->has_begun = true;
}

static void fill(struct view view, struct move *move, char *room, size_t size)
{
    size_t filled = 0;

    if (move->round == 0 && has_directory(view.call)) {
        lay_out(view, (uint64_t *)room);
        filled = (size_t)view.size * sizeof(uint64_t);
    }

    while (filled < size) {
        struct keel_data block = outgoing_block(view, move->turn);
        size_t part = least(block.size - move->within_block, size - filled);

        keel_pack(view.call, &block, move->within_block, room + filled, part);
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

static struct keel_data incoming_block(const struct keel_call *call, int writer)
{
    return is_from_root(call->kind) ? call->receive.first : keel_block(&call->receive, writer);
}

static size_t piece_size_of(const struct slot *slot)
{
    return slot->size <= SLOT_BYTES ? SLOT_BYTES : slot->piece;
}

/* Finds this rank's part of a stream. */
static void locate(struct view view, int writer, const struct slot *slot, struct source *source)
{
    struct keel_call *call = view.call;
    size_t expected = incoming_block(call, writer).size;
    size_t turn = turn_of(view, writer, view.rank);
    size_t given = slot->size;

    if (has_directory(call)) {
        const uint64_t *directory = (const uint64_t *)stream_piece(view, writer, 0);

        source->begin = directory[turn];
        given = directory[turn + 1] - source->begin;
    } else if (is_personal(call->kind)) {
        given /= (size_t)view.size - 1;
        source->begin = turn * given;
    }

    if (given > expected)
        call->host->mismatch(call, writer, given, expected);

    source->end = source->begin + least(given, expected);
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

    struct keel_data to = incoming_block(view.call, writer);
    size_t start = source->round * piece_size_of(slot);
    size_t first = start > source->begin ? start : source->begin;
    size_t end = least(start + piece_size_of(slot), source->end);

    keel_unpack(view.call, &to, first - source->begin,
                stream_piece(view, writer, source->round) + (first - start), end - first);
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
    keel_unpack(view.call, &to, move->own_copied, from.base + move->own_copied, piece);
    move->own_copied += piece;
    move->own_size = from.size;
    return true;
}

static enum keel_progress step(struct keel_call *call)
{
    struct view view = view_of(call);
    struct move *move = (struct move *)call->state;

    if (!move->has_begun)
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

const struct keel_algorithm streamed_move = {"stream", step};

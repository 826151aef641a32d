#include "datatype/cursor.h"

#include "datatype/datatype.h"
#include "datatype/kernels.h"

#include <sys/param.h>

#define BOUNCE_SIZE 8192

static struct cursor_frame *innermost(struct cursor *cursor)
{
    return &cursor->frames[cursor->depth % CURSOR_FRAMES];
}

/* The last loop that begins at or before an offset. */
static const struct loop *loop_holding(const struct loop *loops, size_t length, size_t offset)
{
    while (length > 1) {
        size_t half = length / 2;

        if (loops[half].offset <= offset)
            loops += half;
        length -= half;
    }
    return loops;
}

/* Fills in the innermost frame, and takes from `within` the loops and turns that it covers. */
static void place_frame(struct cursor *cursor, const struct loop *loops, size_t length,
                        uintptr_t origin)
{
    struct cursor_frame *frame = innermost(cursor);

    *frame = (struct cursor_frame){loops, loops + length, 0, origin};
    if (cursor->within == 0)
        return;

    frame->loop = loop_holding(loops, length, cursor->within);
    cursor->within -= frame->loop->offset;
    frame->turn = cursor->within / frame->loop->size;
    cursor->within %= frame->loop->size;
}

void cursor_start(struct cursor *cursor, const struct program *program, uintptr_t base,
                  size_t offset)
{
    cursor->program = program;
    cursor->base = base;
    cursor->offset = cursor->within = offset;
    cursor->depth = cursor->oldest = 0;
    place_frame(cursor, &program->many, 1, base);
}

static uintptr_t turn_address(const struct cursor_frame *frame)
{
    return frame->origin + (uintptr_t)frame->loop->start +
           (uintptr_t)loop_distance(frame->loop, frame->turn);
}

static void enter_turn(struct cursor *cursor, const struct cursor_frame *frame)
{
    const struct body *body = frame->loop->body;

    if (++cursor->depth - cursor->oldest == CURSOR_FRAMES)
        cursor->oldest++;
    place_frame(cursor, body->loops, body->length, turn_address(frame));
}

static void leave_loop(struct cursor *cursor, struct cursor_frame *frame)
{
    frame->turn = 0;
    if (++frame->loop < frame->end)
        return;

    if (cursor->depth == cursor->oldest) {
        cursor_start(cursor, cursor->program, cursor->base, cursor->offset);
    } else {
        cursor->depth--;
        innermost(cursor)->turn++;
    }
}

static struct segment take_turns(struct cursor *cursor, struct cursor_frame *frame, size_t limit)
{
    const struct loop *loop = frame->loop;
    size_t first = frame->turn;
    size_t count = loop->count - first;

    if (count * loop->size > limit)
        count = limit / loop->size;

    frame->turn += count;
    cursor->offset += count * loop->size;
    return (struct segment){frame->origin + (uintptr_t)loop->start, count * loop->size, loop, first,
                            count};
}

static struct segment take_run(struct cursor *cursor, struct cursor_frame *frame, size_t limit)
{
    size_t rest = frame->loop->size - cursor->within;
    struct segment run = {.address = turn_address(frame) + cursor->within,
                          .size = MIN(rest, limit)};

    cursor->offset += run.size;
    cursor->within = run.size == rest ? 0 : cursor->within + run.size;
    frame->turn += run.size == rest;
    return run;
}

static inline struct segment advance(struct cursor *cursor, size_t limit, bool takes_turns)
{
    for (;;) {
        struct cursor_frame *frame = innermost(cursor);
        const struct loop *loop = frame->loop;
        bool whole_turn = takes_turns && cursor->within == 0 && loop->size <= limit;

        if (frame->turn == loop->count)
            leave_loop(cursor, frame);
        else if (!loop->body && (loop->count == 1 || !whole_turn))
            return take_run(cursor, frame, limit);
        else if (whole_turn && loop_is_flat(loop))
            return take_turns(cursor, frame, limit);
        else
            enter_turn(cursor, frame);
    }
}

struct segment cursor_next(struct cursor *cursor, size_t limit)
{
    return advance(cursor, limit, true);
}

struct segment cursor_next_run(struct cursor *cursor, size_t limit)
{
    return advance(cursor, limit, false);
}

static inline void move_segments(struct cursor *cursor, bool packing, char *packed, size_t size)
{
    while (size > 0) {
        struct segment next = cursor_next(cursor, size);

        if (next.loop)
            (packing ? pack_turns : unpack_turns)(next.loop, next.address, next.first, next.count,
                                                  packed);
        else if (packing)
            keel_copy(packed, (char *)next.address, next.size);
        else
            keel_copy((char *)next.address, packed, next.size);

        packed += next.size;
        size -= next.size;
    }
}

__attribute__((flatten)) void cursor_pack(struct cursor *cursor, void *to, size_t size)
{
    move_segments(cursor, true, to, size);
}

__attribute__((flatten)) void cursor_unpack(struct cursor *cursor, const void *from, size_t size)
{
    move_segments(cursor, false, (char *)from, size);
}

OUT_OF_LINE static void seek_and_move(const struct program *program, uintptr_t base, size_t offset,
                                      char *packed, size_t size, bool packing)
{
    struct cursor cursor;

    cursor_start(&cursor, program, base, offset);
    if (packing)
        cursor_pack(&cursor, packed, size);
    else
        cursor_unpack(&cursor, packed, size);
}

/* Most small messages are whole turns of one flat loop, and need no cursor. */
static inline void move_range(const struct datatype *type, uintptr_t base, size_t offset,
                              char *packed, size_t size, bool packing)
{
    bool is_one = size == (size_t)type->size;
    const struct loop *loop = is_one ? &type->program->one : &type->program->many;

    if (size == 0)
        return;

    if (offset == 0 && loop_is_flat(loop) && (is_one || size % loop->size == 0))
        (packing ? pack_turns : unpack_turns)(loop, base + (uintptr_t)loop->start, 0,
                                              is_one ? loop->count : size / loop->size, packed);
    else
        seek_and_move(type->program, base, offset, packed, size, packing);
}

void datatype_pack(const struct datatype *type, const char *base, size_t offset, void *to,
                   size_t size)
{
    move_range(type, (uintptr_t)base, offset, to, size, true);
}

void datatype_unpack(const struct datatype *type, char *base, size_t offset, const void *from,
                     size_t size)
{
    move_range(type, (uintptr_t)base, offset, (char *)from, size, false);
}

OUT_OF_LINE static void copy_between_types(const struct data *to, const struct data *from,
                                           size_t size)
{
    char bounce[BOUNCE_SIZE];

    for (size_t done = 0; done < size; done += sizeof bounce) {
        size_t piece = MIN(size - done, sizeof bounce);

        datatype_pack(from->type, from->base, done, bounce, piece);
        datatype_unpack(to->type, to->base, done, bounce, piece);
    }
}

void data_copy(const struct data *to, const struct data *from)
{
    size_t size = MIN(to->size, from->size);

    if (!to->type)
        data_pack(from, 0, to->base, size);
    else if (!from->type)
        data_unpack(to, 0, from->base, size);
    else
        copy_between_types(to, from, size);
}

#include "io/layout.h"

#include "datatype/cursor.h"

#include <sys/param.h>

/* Loops that are nested more deeply are treated as if they did not ascend. */
#define DEPTH_LIMIT 1000

static bool turns_ascend(const struct loop *loop, struct range turn)
{
    size_t distinct = loop->places ? loop->count : MIN(loop->count, 2);

    for (size_t i = 1; i < distinct; i++)
        if (loop_distance(loop, i) - loop_distance(loop, i - 1) < turn.end - turn.start)
            return false;
    return true;
}

/* If the loops ascend, it gives the range that they cover. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool loops_ascend(const struct loop *loops, size_t length, int depth, struct range *range)
{
    for (const struct loop *loop = loops; loop < loops + length; loop++) {
        const struct body *body = loop->body;
        struct range turn = {0, (MPI_Offset)loop->size};

        if (body &&
            (depth == DEPTH_LIMIT || !loops_ascend(body->loops, body->length, depth + 1, &turn)))
            return false;

        MPI_Offset start = loop->start + loop_distance(loop, 0) + turn.start;
        if (!turns_ascend(loop, turn) || (loop > loops && start < range->end))
            return false;

        if (loop == loops)
            range->start = start;
        range->end = loop->start + loop_distance(loop, loop->count - 1) + turn.end;
    }
    return true;
}

struct layout layout_of(MPI_Offset displacement, struct datatype *filetype)
{
    struct layout layout = {data_of((void *)displacement, 1, filetype), (size_t)filetype->size,
                            true, true};

    if (filetype->size == 0)
        layout.places = data_of_bytes((void *)displacement, 0);

    if (layout.places.type) {
        layout.tile_ascends = loops_ascend(&filetype->program->one, 1, 0, &(struct range){0});
        layout.all_ascends = layout.tile_ascends && filetype->extent >= filetype->true_extent;
    }
    return layout;
}

bool layout_reaches(const struct layout *layout, size_t end)
{
    const struct datatype *type = layout->places.type;
    MPI_Offset origin = (MPI_Offset)layout->places.base;
    MPI_Offset last;

    if (!type)
        return !__builtin_add_overflow(origin, end, &last) && last <= DISK_LIMIT;

    size_t tile = end > 0 ? (end - 1) / layout->tile_size : 0;
    return !__builtin_mul_overflow(tile, type->extent, &last) &&
           !__builtin_add_overflow(last, origin + type->true_lower_bound, &last) && last >= 0 &&
           last <= DISK_LIMIT - type->true_extent;
}

static void start_at(struct cursor *cursor, const struct layout *layout, size_t position)
{
    cursor_start(cursor, layout->places.type->program, (uintptr_t)layout->places.base, position);
}

MPI_Offset layout_offset(const struct layout *layout, size_t position)
{
    struct cursor cursor;

    if (!layout->places.type)
        return (MPI_Offset)((uintptr_t)layout->places.base + position);

    start_at(&cursor, layout, position);
    return (MPI_Offset)cursor_next_run(&cursor, 1).address;
}

bool layout_ascends(const struct layout *layout, size_t from, size_t to)
{
    return layout->all_ascends ||
           (layout->tile_ascends && from / layout->tile_size == (to - 1) / layout->tile_size);
}

struct range layout_range(const struct layout *layout, size_t from, size_t to)
{
    if (!layout_ascends(layout, from, to))
        return (struct range){0, DISK_LIMIT};
    return (struct range){layout_offset(layout, from), layout_offset(layout, to - 1) + 1};
}

size_t layout_count_runs(const struct layout *layout, size_t from, size_t to)
{
    struct cursor cursor;
    size_t runs = 0;

    if (!layout->places.type)
        return 1;

    start_at(&cursor, layout, from);
    while (cursor.offset < to) {
        struct segment next = cursor_next(&cursor, to - cursor.offset);

        runs += next.loop ? next.count * (next.loop->body ? next.loop->body->runs : 1) : 1;
    }
    return runs;
}

size_t layout_find(const struct layout *layout, size_t from, size_t to, MPI_Offset offset)
{
    while (from < to) {
        size_t middle = from + (to - from) / 2;

        if (layout_offset(layout, middle) < offset)
            from = middle + 1;
        else
            to = middle;
    }
    return from;
}

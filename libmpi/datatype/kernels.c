/* Each kernel is a template, inlined with a constant direction, kind of places and width. */
#include "datatype/kernels.h"

#include "base/compiler.h"

#include <keel/bytes.h>

#include <sys/param.h>

#define TEMPLATE static inline __attribute__((always_inline))

/* A body of few runs is moved by columns: its first run in each of several turns, then its second,
 * and so on. A tile of turns must stay in the first-level cache for that. */
#define MOST_COLUMNS 16
#define FEWEST_ROWS 4
#define TILE_ROWS 64
#define WIDEST_ROW 512

#define WORD sizeof(uint64_t)

typedef uint64_t two_words __attribute__((vector_size(2 * WORD)));

/* Runs of one size. In the packed bytes they are `pitch` apart. */
struct runs {
    bool packing;
    bool tabulated;
    char *memory;
    MPI_Aint stride;
    const int32_t *places;
    char *packed;
    size_t pitch;
    size_t size;
    size_t count;
};

/* The turns of a loop, as if each were a run. */
TEMPLATE struct runs runs_of(bool packing, bool tabulated, const struct loop *loop, char *start,
                             size_t first, size_t count, char *packed)
{
    return (struct runs){
        .packing = packing,
        .tabulated = tabulated,
        .memory = tabulated ? start : start + (MPI_Aint)first * loop->stride,
        .stride = loop->stride,
        .places = tabulated ? loop->places + first : NULL,
        .packed = packed,
        .pitch = loop->size,
        .size = loop->size,
        .count = count,
    };
}

TEMPLATE char *take_place(struct runs *runs)
{
    char *place = runs->memory;

    if (runs->tabulated)
        return place + *runs->places++;

    runs->memory = (char *)((uintptr_t)place + (uintptr_t)runs->stride);
    return place;
}

/* A width of 0 asks for one memcpy. Any other asks for two, and is at least half of the size. */
TEMPLATE void move_next(struct runs *runs, size_t size, size_t width)
{
    char *place = take_place(runs);
    char *to = runs->packing ? runs->packed : place;
    const char *from = runs->packing ? place : runs->packed;

    if (width == 0)
        memcpy(to, from, size);
    else
        keel_copy_ends(to, from, size, width);
    runs->packed += runs->pitch;
}

TEMPLATE void move_singly(struct runs *runs, size_t count, size_t size, size_t width)
{
    for (; count > 0; count--)
        move_next(runs, size, width);
}

TEMPLATE void move_by_fours(struct runs runs, size_t size, size_t width)
{
    move_singly(&runs, runs.count % 4, size, width);
    for (size_t fours = runs.count / 4; fours > 0; fours--) {
        move_next(&runs, size, width);
        move_next(&runs, size, width);
        move_next(&runs, size, width);
        move_next(&runs, size, width);
    }
}

TEMPLATE void move_short_runs(struct runs runs)
{
    if (runs.size == 8)
        move_by_fours(runs, 8, 0);
    else if (runs.size == 4)
        move_by_fours(runs, 4, 0);
    else if (runs.size == 1)
        move_by_fours(runs, 1, 0);
    else if (runs.size == 16)
        move_by_fours(runs, 16, 0);
    else if (runs.size > 8)
        move_by_fours(runs, runs.size, 8);
    else if (runs.size > 4)
        move_by_fours(runs, runs.size, 4);
    else
        move_by_fours(runs, runs.size, 2);
}

TEMPLATE void move_by_size(struct runs runs)
{
    if (runs.size <= 16)
        move_short_runs(runs);
    else if (runs.size <= 32)
        move_by_fours(runs, runs.size, 16);
    else if (runs.size <= 64)
        move_singly(&runs, runs.count, runs.size, 32);
    else if (runs.size <= 128)
        move_singly(&runs, runs.count, runs.size, 64);
    else
        move_singly(&runs, runs.count, runs.size, 0);
}

/* One copy of the kernels for each direction and kind of places, with all arguments in registers.
 */
OUT_OF_LINE static void pack_strided(char *memory, MPI_Aint stride, char *packed, size_t pitch,
                                     size_t size, size_t count)
{
    move_by_size((struct runs){true, false, memory, stride, NULL, packed, pitch, size, count});
}

OUT_OF_LINE static void unpack_strided(char *memory, MPI_Aint stride, char *packed, size_t pitch,
                                       size_t size, size_t count)
{
    move_by_size((struct runs){false, false, memory, stride, NULL, packed, pitch, size, count});
}

OUT_OF_LINE static void gather(char *memory, const int32_t *places, char *packed, size_t pitch,
                               size_t size, size_t count)
{
    move_by_size((struct runs){true, true, memory, 0, places, packed, pitch, size, count});
}

OUT_OF_LINE static void scatter(char *memory, const int32_t *places, char *packed, size_t pitch,
                                size_t size, size_t count)
{
    move_by_size((struct runs){false, true, memory, 0, places, packed, pitch, size, count});
}

TEMPLATE void move_runs(struct runs runs)
{
    if (runs.tabulated)
        (runs.packing ? gather : scatter)(runs.memory, runs.places, runs.packed, runs.pitch,
                                          runs.size, runs.count);
    else
        (runs.packing ? pack_strided : unpack_strided)(runs.memory, runs.stride, runs.packed,
                                                       runs.pitch, runs.size, runs.count);
}

/* Stores to lines that another core holds queue up, so packing makes half as many. */
TEMPLATE void move_two_words(struct runs *runs)
{
    uint64_t first;
    uint64_t second;

    if (!runs->packing) {
        move_next(runs, WORD, 0);
        move_next(runs, WORD, 0);
        return;
    }

    memcpy(&first, take_place(runs), WORD);
    memcpy(&second, take_place(runs), WORD);
    memcpy(runs->packed, &(two_words){first, second}, sizeof(two_words));
    runs->packed += sizeof(two_words);
}

/* Runs of 8 bytes that are adjacent when packed: the commonest case by far. */
TEMPLATE void move_words(struct runs runs)
{
    runs.pitch = WORD;
    move_singly(&runs, runs.count % 4, WORD, 0);
    for (size_t fours = runs.count / 4; fours > 0; fours--) {
        move_two_words(&runs);
        move_two_words(&runs);
    }
}

/* Such as the face of a cube of doubles. */
static bool is_plane_of_words(const struct loop *loop)
{
    return !loop->places && loop->body->length == 1 && loop->body->runs >= 4 &&
           loop->body->loops->size == WORD && !loop->body->loops->places;
}

TEMPLATE void move_plane(struct runs rows, const struct loop *row)
{
    struct runs words = runs_of(rows.packing, false, row, rows.memory, 0, row->count, rows.packed);
    MPI_Aint start = row->start;

    for (; rows.count > 0; rows.count--, words.packed += rows.pitch) {
        words.memory = take_place(&rows) + start;
        move_words(words);
    }
}

TEMPLATE void move_columns(struct runs rows, const struct body *body)
{
    for (const struct loop *loop = body->loops; loop < body->loops + body->length; loop++)
        for (size_t turn = 0; turn < loop->count; turn++) {
            struct runs column = rows;

            column.memory += loop->start + loop_distance(loop, turn);
            column.packed += loop->offset + turn * loop->size;
            column.size = loop->size;
            move_runs(column);
        }
}

TEMPLATE void move_tiles(bool packing, bool tabulated, const struct loop *loop, char *start,
                         size_t first, size_t count, char *packed)
{
    for (size_t done = 0; done < count; done += TILE_ROWS)
        move_columns(runs_of(packing, tabulated, loop, start, first + done,
                             MIN(count - done, TILE_ROWS), packed + done * loop->size),
                     loop->body);
}

TEMPLATE void move_row(bool packing, const struct body *body, char *memory, char *packed)
{
    for (const struct loop *loop = body->loops; loop < body->loops + body->length; loop++) {
        char *start = memory + loop->start;

        if (loop->count > 1)
            (packing ? pack_turns : unpack_turns)(loop, (uintptr_t)start, 0, loop->count,
                                                  packed + loop->offset);
        else if (packing)
            keel_copy(packed + loop->offset, start, loop->size);
        else
            keel_copy(start, packed + loop->offset, loop->size);
    }
}

static bool suits_columns(const struct loop *loop, size_t count)
{
    return count >= FEWEST_ROWS && loop->body->runs <= MOST_COLUMNS && loop->stride <= WIDEST_ROW &&
           loop->stride >= -WIDEST_ROW;
}

TEMPLATE void move_bodies(bool packing, const struct loop *loop, char *start, size_t first,
                          size_t count, char *packed)
{
    if (is_plane_of_words(loop))
        move_plane(runs_of(packing, false, loop, start, first, count, packed), loop->body->loops);
    else if (!suits_columns(loop, count))
        for (size_t i = 0; i < count; i++)
            move_row(packing, loop->body, start + loop_distance(loop, first + i),
                     packed + i * loop->size);
    else if (loop->places)
        move_tiles(packing, true, loop, start, first, count, packed);
    else
        move_tiles(packing, false, loop, start, first, count, packed);
}

/* Apart, so that moving runs need not save the registers that these use. */
OUT_OF_LINE static void pack_bodies(const struct loop *loop, char *start, size_t first,
                                    size_t count, char *packed)
{
    move_bodies(true, loop, start, first, count, packed);
}

OUT_OF_LINE static void unpack_bodies(const struct loop *loop, char *start, size_t first,
                                      size_t count, char *packed)
{
    move_bodies(false, loop, start, first, count, packed);
}

TEMPLATE void move_adjacent(struct runs runs)
{
    if (runs.size == WORD)
        move_words(runs);
    else
        move_runs(runs);
}

TEMPLATE void move_turns(bool packing, const struct loop *loop, char *start, size_t first,
                         size_t count, char *packed)
{
    if (loop->body)
        (packing ? pack_bodies : unpack_bodies)(loop, start, first, count, packed);
    else if (loop->places)
        move_adjacent(runs_of(packing, true, loop, start, first, count, packed));
    else
        move_adjacent(runs_of(packing, false, loop, start, first, count, packed));
}

void pack_turns(const struct loop *loop, uintptr_t start, size_t first, size_t count, char *packed)
{
    move_turns(true, loop, (char *)start, first, count, packed);
}

void unpack_turns(const struct loop *loop, uintptr_t start, size_t first, size_t count,
                  char *packed)
{
    move_turns(false, loop, (char *)start, first, count, packed);
}

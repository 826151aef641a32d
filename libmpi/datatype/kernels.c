/* Each kernel is one template, inlined with a constant direction, kind of places and width. */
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

enum direction {
    PACK,
    UNPACK,
};

/* Runs of one size. In the packed bytes they are `pitch` apart. */
struct runs {
    enum direction direction;
    bool tabulated;
    char *memory;
    MPI_Aint stride;
    const int32_t *places;
    char *packed;
    size_t pitch;
    size_t size;
    size_t count;
};

typedef uint64_t two_words __attribute__((vector_size(16)));

TEMPLATE char *run_at(struct runs runs, size_t index)
{
    return runs.memory + (runs.tabulated ? runs.places[index] : (MPI_Aint)index * runs.stride);
}

/* A width of 0 leaves the choice to memcpy. Any other is at least half of the size. */
TEMPLATE void move_run(struct runs runs, size_t index, size_t size, size_t width)
{
    char *packed = runs.packed + index * runs.pitch;
    char *to = runs.direction == PACK ? packed : run_at(runs, index);
    const char *from = runs.direction == PACK ? run_at(runs, index) : packed;

    if (width == 0)
        memcpy(to, from, size);
    else
        keel_copy_ends(to, from, size, width);
}

TEMPLATE void move_each(struct runs runs, size_t size, size_t width)
{
    size_t i = 0;

    for (; i + 4 <= runs.count; i += 4) {
        move_run(runs, i, size, width);
        move_run(runs, i + 1, size, width);
        move_run(runs, i + 2, size, width);
        move_run(runs, i + 3, size, width);
    }
    for (; i < runs.count; i++)
        move_run(runs, i, size, width);
}

TEMPLATE void move_each_long(struct runs runs, size_t width)
{
    for (size_t i = 0; i < runs.count; i++)
        move_run(runs, i, runs.size, width);
}

/* Stores to lines that another core holds queue up, so packing makes half as many. */
TEMPLATE void move_two_words(struct runs runs, size_t index)
{
    char *packed = runs.packed + index * sizeof(uint64_t);
    uint64_t first;
    uint64_t second;

    if (runs.direction == PACK) {
        memcpy(&first, run_at(runs, index), sizeof first);
        memcpy(&second, run_at(runs, index + 1), sizeof second);
        memcpy(packed, &(two_words){first, second}, sizeof(two_words));
    } else {
        memcpy(run_at(runs, index), packed, sizeof first);
        memcpy(run_at(runs, index + 1), packed + sizeof first, sizeof second);
    }
}

/* Runs of 8 bytes that are adjacent when packed: the commonest case by far. */
TEMPLATE void move_words(struct runs runs)
{
    size_t i = 0;

    runs.pitch = sizeof(uint64_t);
    for (; i + 4 <= runs.count; i += 4) {
        move_two_words(runs, i);
        move_two_words(runs, i + 2);
    }
    for (; i < runs.count; i++)
        move_run(runs, i, sizeof(uint64_t), sizeof(uint64_t));
}

TEMPLATE void move_short_runs(struct runs runs)
{
    if (runs.size == 8)
        move_each(runs, 8, 8);
    else if (runs.size == 4)
        move_each(runs, 4, 4);
    else if (runs.size == 16)
        move_each(runs, 16, 16);
    else if (runs.size == 1)
        move_each(runs, 1, 1);
    else if (runs.size > 8)
        move_each(runs, runs.size, 8);
    else if (runs.size > 4)
        move_each(runs, runs.size, 4);
    else
        move_each(runs, runs.size, 2);
}

TEMPLATE void move_runs(struct runs runs)
{
    if (runs.size <= 16)
        move_short_runs(runs);
    else if (runs.size <= 32)
        move_each(runs, runs.size, 16);
    else if (runs.size <= 64)
        move_each_long(runs, 32);
    else if (runs.size <= 128)
        move_each_long(runs, 64);
    else
        move_each_long(runs, 0);
}

/* The turns of a loop, as if each were a run. */
TEMPLATE struct runs runs_of(enum direction direction, bool tabulated, const struct loop *loop,
                             char *start, size_t first, size_t count, char *packed)
{
    struct runs runs = {direction, tabulated,  start,      loop->stride, loop->places,
                        packed,    loop->size, loop->size, count};

    if (tabulated)
        runs.places += first;
    else
        runs.memory += (MPI_Aint)first * loop->stride;
    return runs;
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

TEMPLATE void move_tiles(enum direction direction, bool tabulated, const struct loop *loop,
                         char *start, size_t first, size_t count, char *packed)
{
    for (size_t done = 0; done < count; done += TILE_ROWS)
        move_columns(runs_of(direction, tabulated, loop, start, first + done,
                             MIN(count - done, TILE_ROWS), packed + done * loop->size),
                     loop->body);
}

TEMPLATE void move_row(enum direction direction, const struct body *body, char *memory,
                       char *packed)
{
    for (const struct loop *loop = body->loops; loop < body->loops + body->length; loop++) {
        char *start = memory + loop->start;

        if (loop->count > 1)
            (direction == PACK ? pack_turns : unpack_turns)(loop, (uintptr_t)start, 0, loop->count,
                                                            packed + loop->offset);
        else if (direction == PACK)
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

TEMPLATE void move_any(enum direction direction, const struct loop *loop, char *start, size_t first,
                       size_t count, char *packed)
{
    if (!loop->body && loop->places)
        move_runs(runs_of(direction, true, loop, start, first, count, packed));
    else if (!loop->body)
        move_runs(runs_of(direction, false, loop, start, first, count, packed));
    else if (!suits_columns(loop, count))
        for (size_t i = 0; i < count; i++)
            move_row(direction, loop->body, start + loop_distance(loop, first + i),
                     packed + i * loop->size);
    else if (loop->places)
        move_tiles(direction, true, loop, start, first, count, packed);
    else
        move_tiles(direction, false, loop, start, first, count, packed);
}

/* Apart, so that moving words need not save the registers that these use. */
OUT_OF_LINE static void pack_any(const struct loop *loop, char *start, size_t first, size_t count,
                                 char *packed)
{
    move_any(PACK, loop, start, first, count, packed);
}

OUT_OF_LINE static void unpack_any(const struct loop *loop, char *start, size_t first, size_t count,
                                   char *packed)
{
    move_any(UNPACK, loop, start, first, count, packed);
}

TEMPLATE void move_turns(enum direction direction, const struct loop *loop, char *start,
                         size_t first, size_t count, char *packed)
{
    if (loop->body || loop->size != sizeof(uint64_t))
        (direction == PACK ? pack_any : unpack_any)(loop, start, first, count, packed);
    else if (loop->places)
        move_words(runs_of(direction, true, loop, start, first, count, packed));
    else
        move_words(runs_of(direction, false, loop, start, first, count, packed));
}

void pack_turns(const struct loop *loop, uintptr_t start, size_t first, size_t count, char *packed)
{
    move_turns(PACK, loop, (char *)start, first, count, packed);
}

void unpack_turns(const struct loop *loop, uintptr_t start, size_t first, size_t count,
                  char *packed)
{
    move_turns(UNPACK, loop, (char *)start, first, count, packed);
}

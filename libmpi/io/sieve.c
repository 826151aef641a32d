/* From the bytes of a view to the file. Runs that lie close together are sieved: the whole range
 * around them is read, and for a write changed and written back under a lock. */
#include "datatype/cursor.h"
#include "io/access.h"

#include <stdlib.h>
#include <sys/param.h>

/* The bytes of the view from `position` to `end`. */
struct stretch {
    struct file *file;
    bool writes;
    size_t position;
    size_t end;
    char *bytes;
    struct range range;
};

struct permit write_begin(struct file *file, struct range range, bool would_sieve)
{
    bool sieves = would_sieve && file->hints.sieves[true] != DISABLE;
    bool locks = !file->is_atomic && !disk_is_leased(&file->disk);
    int error = locks ? disk_lock(&file->disk, range, sieves) : 0;

    sieves = sieves && !error && (locks || file->is_atomic) && disk_may_sieve(&file->disk);
    return (struct permit){range, locks, sieves, lacks_locks(error) ? 0 : error};
}

void write_end(struct file *file, struct permit permit)
{
    if (permit.locks)
        disk_unlock(&file->disk, permit.range);
}

static struct outcome move_runs(const struct stretch *stretch)
{
    const struct disk *disk = &stretch->file->disk;
    const struct data *places = &stretch->file->view.layout.places;
    size_t size = stretch->end - stretch->position;
    struct outcome total = {0};
    struct cursor cursor;

    if (!places->type)
        return disk_move(disk, stretch->writes, stretch->range.start, stretch->bytes, size);

    cursor_start(&cursor, places->type->program, (uintptr_t)places->base, stretch->position);
    while (total.moved < size) {
        struct segment run = cursor_next_run(&cursor, size - total.moved);
        struct outcome piece = disk_move(disk, stretch->writes, (MPI_Offset)run.address,
                                         stretch->bytes + total.moved, run.size);

        total = (struct outcome){total.moved + piece.moved, piece.error};
        if (piece.moved < run.size)
            break;
    }
    return total;
}

/* The view's places, in a copy of the stretch's range. */
static struct data places_in(const struct stretch *stretch, const char *copy)
{
    struct data places = stretch->file->view.layout.places;

    places.base =
        (char *)((uintptr_t)places.base + (uintptr_t)copy - (uintptr_t)stretch->range.start);
    return places;
}

/* Moves the whole range, and counts the view's bytes in what was moved. */
static struct outcome move_range(const struct stretch *stretch, char *copy)
{
    const struct file *file = stretch->file;
    struct range range = stretch->range;
    struct outcome whole =
        disk_move(&file->disk, stretch->writes, range.start, copy, range_size(range));
    size_t end = stretch->end;

    if (whole.moved < range_size(range))
        end = layout_find(&file->view.layout, stretch->position, end,
                          range.start + (MPI_Offset)whole.moved);
    return (struct outcome){end - stretch->position, whole.error};
}

static struct outcome read_stretch(const struct stretch *stretch, char *copy)
{
    if (!copy || stretch->file->hints.sieves[false] == DISABLE)
        return move_runs(stretch);

    struct data places = places_in(stretch, copy);
    struct outcome outcome = move_range(stretch, copy);

    data_pack(&places, stretch->position, stretch->bytes, outcome.moved);
    return outcome;
}

static struct outcome write_stretch(const struct stretch *stretch, char *copy)
{
    struct file *file = stretch->file;
    struct permit permit = write_begin(file, stretch->range, copy);
    struct outcome outcome = {0, permit.error};

    if (copy && permit.sieves && !(outcome.error = disk_fetch(&file->disk, stretch->range, copy))) {
        struct data places = places_in(stretch, copy);

        data_unpack(&places, stretch->position, stretch->bytes, stretch->end - stretch->position);
        outcome = move_range(stretch, copy);
    } else if (!outcome.error) {
        outcome = move_runs(stretch);
    }

    write_end(file, permit);
    return outcome;
}

/* Sieves if it is given room for a copy of the range. */
static struct outcome move_stretch(const struct stretch *stretch, char *copy)
{
    return stretch->writes ? write_stretch(stretch, copy) : read_stretch(stretch, copy);
}

/* Ends the stretch within one buffer's reach, or after its first run if that is longer. */
static void shorten(struct stretch *stretch, size_t reach)
{
    const struct layout *layout = &stretch->file->view.layout;
    size_t rest = stretch->end - stretch->position;
    struct cursor cursor;

    cursor_start(&cursor, layout->places.type->program, (uintptr_t)layout->places.base,
                 stretch->position);
    struct segment run = cursor_next_run(&cursor, rest);
    MPI_Offset start = (MPI_Offset)run.address;

    if (run.size >= MIN(reach, rest))
        stretch->end = stretch->position + run.size;
    else
        stretch->end = layout_find(layout, stretch->position, stretch->position + MIN(reach, rest),
                                   start + MIN((MPI_Offset)reach, DISK_LIMIT - start));
    stretch->range = layout_range(layout, stretch->position, stretch->end);
}

static struct outcome move_ascending(const struct stretch *whole)
{
    size_t reach = MIN(whole->file->hints.buffer_size, range_size(whole->range));
    struct stretch next = *whole;
    struct outcome piece;
    char *copy = NULL;

    do {
        next.end = whole->end;
        shorten(&next, reach);

        size_t runs = layout_count_runs(&whole->file->view.layout, next.position, next.end);
        bool sieves = range_size(next.range) <= reach && worth_sieving(next.range, runs);

        /* Without the memory, the runs are moved one by one. */
        if (sieves && !copy)
            copy = malloc(reach);
        piece = move_stretch(&next, sieves ? copy : NULL);
        next.position += piece.moved;
        next.bytes += piece.moved;
    } while (next.position == next.end && next.end < whole->end && !piece.error);

    free(copy);
    return (struct outcome){next.position - whole->position, piece.error};
}

struct outcome move_view_bytes(struct file *file, bool writes, size_t position, char *bytes,
                               size_t size)
{
    const struct layout *layout = &file->view.layout;
    size_t end = position + size;
    struct stretch whole = {file, writes, position,
                            end,  bytes,  layout_range(layout, position, end)};

    if (layout->places.type && layout_ascends(layout, position, end))
        return move_ascending(&whole);
    return move_stretch(&whole, NULL);
}

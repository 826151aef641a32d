#include "rma/spans.h"

#include "datatype/cursor.h"
#include "datatype/kernels.h"

/* Lists turns of a loop that has no body, and gives the end of the list. */
static struct span *list_runs(struct span *next, const struct loop *loop, uintptr_t address,
                              size_t first, size_t count)
{
    size_t together = loop->places ? 1 : count;

    for (size_t turn = first; turn < first + count; turn += together)
        *next++ = (struct span){(MPI_Aint)(address + (uintptr_t)loop_distance(loop, turn)),
                                loop->stride, loop->size, together};
    return next;
}

static struct span *list_segment(struct span *next, const struct segment *segment)
{
    const struct loop *loop = segment->loop;

    if (!loop) {
        *next = (struct span){(MPI_Aint)segment->address, 0, segment->size, 1};
        return next + 1;
    }
    if (!loop->body)
        return list_runs(next, loop, segment->address, segment->first, segment->count);

    for (size_t turn = segment->first; turn < segment->first + segment->count; turn++) {
        uintptr_t origin = segment->address + (uintptr_t)loop_distance(loop, turn);
        const struct loop *inner = loop->body->loops;

        for (; inner < loop->body->loops + loop->body->length; inner++)
            next = list_runs(next, inner, origin + (uintptr_t)inner->start, 0, inner->count);
    }
    return next;
}

size_t list_spans(const struct data *data, size_t offset, size_t size, struct span *spans)
{
    struct span *next = spans;
    struct cursor cursor;

    if (!data->type) {
        *spans = (struct span){(MPI_Aint)((uintptr_t)data->base + offset), 0, size, 1};
        return 1;
    }

    cursor_start(&cursor, data->type->program, (uintptr_t)data->base, offset);
    while (size > 0) {
        struct segment segment = cursor_next(&cursor, size);

        next = list_segment(next, &segment);
        size -= segment.size;
    }
    return (size_t)(next - spans);
}

static void move_spans(const struct span *spans, size_t count, const char *base, char *packed,
                       __typeof__(pack_turns) *move)
{
    for (const struct span *span = spans; span < spans + count; span++) {
        struct loop loop = {.stride = span->stride, .count = span->count, .size = span->size};

        move(&loop, (uintptr_t)base + (uintptr_t)span->start, 0, span->count, packed);
        packed += span->count * span->size;
    }
}

void gather_spans(const struct span *spans, size_t count, const char *base, char *packed)
{
    move_spans(spans, count, base, packed, pack_turns);
}

void scatter_spans(const struct span *spans, size_t count, char *base, const char *packed)
{
    move_spans(spans, count, base, (char *)packed, unpack_turns);
}

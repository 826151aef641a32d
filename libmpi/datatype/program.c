#include "datatype/program.h"

#include <stdlib.h>

/* A list of up to this many loops takes in the contents of bodies that are as short. */
#define SHORT_LIST 16

/* A list of more loops than this becomes a table, if few entries a loop are enough. That bounds
 * the table's memory, and is about where it costs as much as a mispredicted branch a loop. */
#define UNTABULATED_LOOPS 8
#define ENTRIES_PER_LOOP 6

struct stored {
    SLIST_ENTRY(stored) link;
    max_align_t bytes[];
};

void *storage_allocate(struct storage *storage, size_t size)
{
    struct stored *block = malloc(sizeof *block + size);

    if (!block) {
        storage->exhausted = true;
        return NULL;
    }

    SLIST_INSERT_HEAD(&storage->blocks, block, link);
    return block->bytes;
}

void storage_free(struct storage *storage)
{
    while (!SLIST_EMPTY(&storage->blocks)) {
        struct stored *block = SLIST_FIRST(&storage->blocks);

        SLIST_REMOVE_HEAD(&storage->blocks, link);
        free(block);
    }
}

static bool is_run(const struct loop *loop)
{
    return loop->count == 1 && !loop->body;
}

static struct body body_of(const struct loop *loops, size_t length)
{
    struct body body = {loops, length, 0};

    for (size_t i = 0; i < length; i++) {
        if (loops[i].body)
            return (struct body){loops, length, 0};
        body.runs += loops[i].count;
    }
    return body;
}

/* One turn, whose body is a copy of the loops. */
static struct loop enclose(struct storage *storage, const struct loop *loops, size_t length)
{
    struct body *body = storage_allocate(storage, sizeof *body + length * sizeof *loops);
    struct loop outer = {.start = loops[0].start, .count = 1, .body = body};

    if (!body)
        return loops[0];

    struct loop *inner = (struct loop *)(body + 1);
    for (size_t i = 0; i < length; i++) {
        inner[i] = loops[i];
        inner[i].start -= outer.start;
        inner[i].offset = outer.size;
        outer.size += loops[i].count * loops[i].size;
    }

    *body = body_of(inner, length);
    return outer;
}

/* Whether copies of the loop, `stride` apart, are merely more turns of it. */
static bool continues(const struct loop *loop, MPI_Aint stride)
{
    MPI_Aint span;

    return !loop->places && !__builtin_mul_overflow(loop->count, loop->stride, &span) &&
           span == stride;
}

struct loop loop_repeat(struct storage *storage, struct loop loop, size_t count, MPI_Aint stride)
{
    if (count == 1)
        return loop;
    if (is_run(&loop) && stride == (MPI_Aint)loop.size)
        return loop_of_run(loop.start, count * loop.size);

    if (loop.count > 1 && !continues(&loop, stride))
        loop = enclose(storage, &loop, 1);
    if (loop.count == 1)
        loop.stride = stride;

    loop.count *= count;
    return loop;
}

static bool grow(struct loop_list *list)
{
    size_t capacity = list->capacity ? 2 * list->capacity : SHORT_LIST;
    struct loop *loops = reallocarray(list->loops, capacity, sizeof *loops);

    if (!loops) {
        list->storage->exhausted = true;
        return false;
    }

    list->loops = loops;
    list->capacity = capacity;
    return true;
}

static bool adjoins(const struct loop *last, const struct loop *next)
{
    return is_run(last) && is_run(next) && last->start + (MPI_Aint)last->size == next->start;
}

static void append(struct loop_list *list, struct loop loop)
{
    if (list->length > 0 && adjoins(&list->loops[list->length - 1], &loop))
        list->loops[list->length - 1].size += loop.size;
    else if (list->length < list->capacity || grow(list))
        list->loops[list->length++] = loop;
}

void loop_list_add(struct loop_list *list, struct loop loop)
{
    if (loop.count > 1 || !loop.body || loop.body->length > SHORT_LIST ||
        list->expected > SHORT_LIST) {
        append(list, loop);
        return;
    }

    for (size_t i = 0; i < loop.body->length; i++) {
        struct loop inner = loop.body->loops[i];

        inner.start += loop.start;
        append(list, inner);
    }
}

static bool are_alike(const struct loop *one, const struct loop *other)
{
    return one->count == other->count && one->size == other->size && one->body == other->body &&
           one->stride == other->stride && one->places == other->places;
}

static bool is_regular(const struct loop *loops, size_t length)
{
    for (size_t i = 1; i < length; i++)
        if (!are_alike(&loops[i], &loops[0]) ||
            loops[i].start - loops[i - 1].start != loops[1].start - loops[0].start)
            return false;
    return true;
}

static size_t greatest_common_divisor(size_t one, size_t other)
{
    while (other) {
        size_t rest = one % other;

        one = other;
        other = rest;
    }
    return one;
}

/* The size of the largest equal pieces into which all the loops can be cut, or 0. */
static size_t common_piece(const struct loop *loops, size_t length)
{
    size_t piece = 0;

    for (size_t i = 0; i < length; i++) {
        if (loops[i].body != loops[0].body)
            return 0;
        piece = greatest_common_divisor(loops[i].size, piece);
    }
    return piece;
}

/* Cuts the loops into the turns of `table`, and stores their places unless that is NULL. Gives how
 * many there are, or 0 if they are too many or too far apart. */
static size_t cut(const struct loop *loops, size_t length, const struct loop *table,
                  int32_t *places)
{
    size_t count = 0;

    for (const struct loop *loop = loops; loop < loops + length; loop++)
        for (size_t turn = 0; turn < loop->count; turn++)
            for (size_t within = 0; within < loop->size; within += table->size, count++) {
                MPI_Aint place = loop->start - table->start + loop_distance(loop, turn) + within;

                if (place < INT32_MIN || place > INT32_MAX || count == ENTRIES_PER_LOOP * length)
                    return 0;
                if (places)
                    places[count] = (int32_t)place;
            }
    return count;
}

/* Moving pieces of one size, at places from a table, takes no unpredictable branch. */
static bool tabulate(struct storage *storage, const struct loop *loops, size_t length,
                     struct loop *table)
{
    *table = (struct loop){
        .start = loops[0].start, .size = common_piece(loops, length), .body = loops[0].body};
    table->count = table->size ? cut(loops, length, table, NULL) : 0;

    int32_t *places =
        table->count ? storage_allocate(storage, table->count * sizeof *places) : NULL;
    table->places = places;
    return places && cut(loops, length, table, places);
}

static struct loop simplest(struct storage *storage, const struct loop *loops, size_t length)
{
    struct loop table;

    if (length == 0)
        return (struct loop){0};
    if (length == 1)
        return loops[0];
    if (is_regular(loops, length))
        return loop_repeat(storage, loops[0], length, loops[1].start - loops[0].start);
    if (length > UNTABULATED_LOOPS && tabulate(storage, loops, length, &table))
        return table;
    return enclose(storage, loops, length);
}

struct loop loop_list_finish(struct loop_list *list)
{
    struct loop loop = simplest(list->storage, list->loops, list->length);

    free(list->loops);
    return loop;
}

void program_init(struct program *program, struct loop one, MPI_Aint extent)
{
    one.offset = 0;
    *program = (struct program){.one = one, .many = one};
    if (one.size == 0)
        return;

    if (one.count == 1) {
        program->many.stride = extent;
    } else if (!continues(&one, extent)) {
        program->whole = body_of(&program->one, 1);
        program->many =
            (struct loop){.stride = extent, .size = one.count * one.size, .body = &program->whole};
    }
    program->many.count = SIZE_MAX / program->many.size;
}

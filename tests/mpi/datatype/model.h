/* Random datatypes, each with its type map spelt out as the standard defines it. Only the
 * extent goes beyond that, and covers the padding of the parts. */
#ifndef KEEL_TESTS_MODEL_H
#define KEEL_TESTS_MODEL_H

#include "check.h"

#include <sys/param.h>

#define MOST_ENTRIES 4000
#define MOST_BLOCKS 40
#define MOST_DIMENSIONS 3

struct entry {
    MPI_Aint place;
    int size; /* and alignment */
};

struct model {
    MPI_Datatype type;
    bool is_derived;
    bool has_markers;
    MPI_Aint lower;
    MPI_Aint upper;
    MPI_Aint padded_end; /* of its parts */
    int length;
    struct entry entries[MOST_ENTRIES];
};

static uint64_t seed;

static inline int between(int least, int most)
{
    return least + random_below(&seed, most - least + 1);
}

static inline void data_bounds(const struct model *model, MPI_Aint *lower, MPI_Aint *upper)
{
    *lower = *upper = model->length ? model->entries[0].place : 0;
    for (int i = 0; i < model->length; i++) {
        *lower = MIN(*lower, model->entries[i].place);
        *upper = MAX(*upper, model->entries[i].place + model->entries[i].size);
    }
}

static inline void settle_bounds(struct model *model)
{
    if (model->has_markers)
        return;

    data_bounds(model, &model->lower, &model->upper);
    if (model->is_derived && model->length)
        model->upper = model->padded_end;
    for (int i = 0; i < model->length; i++)
        while ((model->upper - model->lower) % model->entries[i].size)
            model->upper++;
}

static inline MPI_Aint extent_of(const struct model *model)
{
    return model->upper - model->lower;
}

static inline void mark(struct model *model, MPI_Aint lower, MPI_Aint extent)
{
    model->has_markers = true;
    model->lower = lower;
    model->upper = lower + extent;
}

static inline void add_block(struct model *model, const struct model *old, MPI_Aint place,
                             int count)
{
    for (; count > 0; count--, place += extent_of(old)) {
        CHECK(model->length + old->length <= MOST_ENTRIES);
        if (old->length && (!model->length || old->upper + place > model->padded_end))
            model->padded_end = old->upper + place;
        for (int i = 0; i < old->length; i++)
            model->entries[model->length++] =
                (struct entry){old->entries[i].place + place, old->entries[i].size};

        if (!old->has_markers)
            continue;
        model->lower =
            model->has_markers ? MIN(model->lower, old->lower + place) : old->lower + place;
        model->upper =
            model->has_markers ? MAX(model->upper, old->upper + place) : old->upper + place;
        model->has_markers = true;
    }
}

static inline void free_model(struct model *model)
{
    if (model->is_derived)
        MPI_Type_free(&model->type);
    free(model);
}

/* Mostly small, now and then 0, and at most `room`. */
static inline int some(int usual, int room)
{
    int count = between(0, 19) == 0 ? 0 : between(1, between(0, 4) == 0 ? MOST_BLOCKS : usual);

    return MIN(count, room);
}

static inline int room_for(const struct model *old)
{
    return MOST_ENTRIES / MAX(old->length, 1);
}

static inline void make_named(struct model *model)
{
    const struct {
        MPI_Datatype type;
        struct entry first;
        struct entry second;
    } named[] = {
        {MPI_CHAR, {0, 1}, {0, 0}},      {MPI_SHORT, {0, 2}, {0, 0}},
        {MPI_INT, {0, 4}, {0, 0}},       {MPI_DOUBLE, {0, 8}, {0, 0}},
        {MPI_INT64_T, {0, 8}, {0, 0}},   {MPI_INTEGER16, {0, 16}, {0, 0}},
        {MPI_SHORT_INT, {0, 2}, {4, 4}}, {MPI_DOUBLE_INT, {0, 8}, {8, 4}},
        {MPI_2INT, {0, 4}, {4, 4}},
    };
    int choice = random_below(&seed, LENGTH_OF(named));

    model->type = named[choice].type;
    model->entries[0] = named[choice].first;
    model->entries[1] = named[choice].second;
    model->length = named[choice].second.size ? 2 : 1;
}

static inline void make_contiguous(struct model *model, const struct model *old)
{
    int count = some(4, room_for(old));

    MPI_Type_contiguous(count, old->type, &model->type);
    add_block(model, old, 0, count);
}

static inline void make_vector(struct model *model, const struct model *old)
{
    int length = some(2, room_for(old));
    int count = some(5, room_for(old) / MAX(length, 1));
    MPI_Aint stride = between(-length - 2, length + 2);

    if (between(0, 1)) {
        MPI_Type_vector(count, length, (int)stride, old->type, &model->type);
        stride *= extent_of(old);
    } else {
        stride = stride * extent_of(old) + between(0, 9);
        MPI_Type_create_hvector_c(count, length, stride, old->type, &model->type);
    }
    for (int i = 0; i < count; i++)
        add_block(model, old, i * stride, length);
}

static inline void make_indexed(struct model *model, const struct model *old)
{
    int lengths[MOST_BLOCKS] = {0};
    int places[MOST_BLOCKS] = {0};
    MPI_Aint bytes[MOST_BLOCKS] = {0};
    int longest = some(3, room_for(old));
    int count = some(12, room_for(old) / MAX(longest, 1));
    bool one_length = between(0, 1);
    bool in_bytes = between(0, 1);
    int step = between(0, 2) == 0 ? between(-4, 4) : 0;

    for (int i = 0; i < count; i++) {
        lengths[i] = one_length ? longest : between(0, longest);
        places[i] = step ? i * step : between(-20, 20);
        bytes[i] = places[i] * extent_of(old) + (in_bytes && !step ? between(0, 3) : 0);
        add_block(model, old, bytes[i], lengths[i]);
    }

    if (one_length && in_bytes)
        MPI_Type_create_hindexed_block(count, longest, bytes, old->type, &model->type);
    else if (one_length)
        MPI_Type_create_indexed_block(count, longest, places, old->type, &model->type);
    else if (in_bytes)
        MPI_Type_create_hindexed(count, lengths, bytes, old->type, &model->type);
    else
        MPI_Type_indexed(count, lengths, places, old->type, &model->type);
}

static inline void make_struct(struct model *model, const struct model *one,
                               const struct model *other)
{
    int lengths[MOST_BLOCKS] = {0};
    MPI_Aint places[MOST_BLOCKS] = {0};
    MPI_Datatype types[MOST_BLOCKS] = {0};
    int count = some(4, MOST_BLOCKS);
    MPI_Aint end = between(-8, 8);

    for (int i = 0; i < count; i++) {
        const struct model *member = between(0, 1) ? one : other;

        lengths[i] = some(2, (MOST_ENTRIES - model->length) / MAX(member->length, 1));
        places[i] = end + (between(0, 1) ? 0 : between(-8, 16));
        types[i] = member->type;
        add_block(model, member, places[i], lengths[i]);
        end = places[i] + lengths[i] * extent_of(member);
    }
    MPI_Type_create_struct(count, lengths, places, types, &model->type);
}

static inline void make_resized(struct model *model, const struct model *old)
{
    MPI_Aint lower = between(-16, 16);
    MPI_Aint extent = between(0, 1) ? between(-16, 32) : extent_of(old) + between(0, 8);

    MPI_Type_create_resized(old->type, lower, extent, &model->type);
    add_block(model, old, 0, 1);
    mark(model, lower, extent);
}

/* An array, and which indices along each dimension belong to the type. */
struct selection {
    int dimensions;
    int order;
    int sizes[MOST_DIMENSIONS];
    bool chosen[MOST_DIMENSIONS][MOST_BLOCKS];
};

static inline struct selection random_array(const struct model *old)
{
    struct selection array = {between(1, MOST_DIMENSIONS),
                              .order = between(0, 1) ? MPI_ORDER_C : MPI_ORDER_FORTRAN};
    int room = room_for(old);

    for (int i = 0; i < array.dimensions; i++) {
        array.sizes[i] = between(1, MIN(room, 9));
        room /= array.sizes[i];
    }
    return array;
}

static inline void add_selection(struct model *model, const struct model *old,
                                 const struct selection *array)
{
    int total = 1;

    for (int i = 0; i < array->dimensions; i++)
        total *= array->sizes[i];

    for (int element = 0; element < total; element++) {
        bool chosen = true;

        for (int nth = 0, rest = element; nth < array->dimensions; nth++) {
            int i = array->order == MPI_ORDER_C ? array->dimensions - 1 - nth : nth;

            chosen &= array->chosen[i][rest % array->sizes[i]];
            rest /= array->sizes[i];
        }
        add_block(model, old, element * extent_of(old), chosen);
    }
    mark(model, 0, total * extent_of(old));
}

static inline void make_subarray(struct model *model, const struct model *old)
{
    struct selection array = random_array(old);
    int parts[MOST_DIMENSIONS];
    int starts[MOST_DIMENSIONS];

    for (int i = 0; i < array.dimensions; i++) {
        parts[i] = between(1, array.sizes[i]);
        starts[i] = between(0, array.sizes[i] - parts[i]);
        memset(&array.chosen[i][starts[i]], true, (size_t)parts[i]);
    }

    MPI_Type_create_subarray(array.dimensions, array.sizes, parts, starts, array.order, old->type,
                             &model->type);
    add_selection(model, old, &array);
}

static inline void make_darray(struct model *model, const struct model *old)
{
    const int choices[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    struct selection array = random_array(old);
    int kinds[MOST_DIMENSIONS];
    int arguments[MOST_DIMENSIONS];
    int grid[MOST_DIMENSIONS];
    int processes = 1;
    int process = 0;

    for (int i = 0; i < array.dimensions; i++) {
        kinds[i] = choices[between(0, 2)];
        grid[i] = kinds[i] == MPI_DISTRIBUTE_NONE ? 1 : between(1, 3);

        int coordinate = between(0, grid[i] - 1);
        int least = kinds[i] == MPI_DISTRIBUTE_CYCLIC ? 1 : howmany(array.sizes[i], grid[i]);
        int block = least + between(0, 2);

        arguments[i] = block == least ? MPI_DISTRIBUTE_DFLT_DARG : block;
        for (int index = 0; index < array.sizes[i]; index++)
            array.chosen[i][index] = index / block % grid[i] == coordinate;
        processes *= grid[i];
        process = process * grid[i] + coordinate;
    }

    MPI_Type_create_darray(processes, process, array.dimensions, array.sizes, kinds, arguments,
                           grid, array.order, old->type, &model->type);
    add_selection(model, old, &array);
}

static inline void make_dup(struct model *model, const struct model *old)
{
    MPI_Type_dup(old->type, &model->type);
    add_block(model, old, 0, 1);
}

/* The types inside it have been freed already. */
static inline struct model *random_model(int depth)
{
    void (*const makers[])(struct model *, const struct model *) = {
        make_contiguous, make_vector,   make_vector, make_indexed, make_indexed,
        make_resized,    make_subarray, make_darray, make_dup,
    };
    struct model *model = allocate(sizeof *model);

    if (depth == 0) {
        make_named(model);
    } else {
        struct model *old = random_model(depth - 1);
        struct model *other = between(0, 3) == 0 ? random_model(between(0, depth - 1)) : NULL;

        if (other) {
            make_struct(model, old, other);
            free_model(other);
        } else {
            makers[random_below(&seed, LENGTH_OF(makers))](model, old);
        }
        free_model(old);
        model->is_derived = true;
    }

    settle_bounds(model);
    return model;
}

#endif

#include "datatype/shape.h"

#include <sys/param.h>

MPI_Aint checked_sum(struct maker *maker, MPI_Count one, MPI_Count other)
{
    MPI_Aint sum;

    maker->overflowed |= __builtin_add_overflow(one, other, &sum);
    return sum;
}

MPI_Aint checked_product(struct maker *maker, MPI_Count one, MPI_Count other)
{
    MPI_Aint product;

    maker->overflowed |= __builtin_mul_overflow(one, other, &product);
    return product;
}

static MPI_Aint width_of(struct maker *maker, struct bounds bounds)
{
    MPI_Aint width;

    maker->overflowed |= __builtin_sub_overflow(bounds.upper, bounds.lower, &width);
    return width;
}

static struct bounds shifted(struct maker *maker, struct bounds bounds, MPI_Count distance)
{
    if (!bounds.exist)
        return bounds;
    return (struct bounds){true, checked_sum(maker, bounds.lower, distance),
                           checked_sum(maker, bounds.upper, distance)};
}

static struct bounds united(struct bounds one, struct bounds other)
{
    if (!one.exist || !other.exist)
        return one.exist ? one : other;
    return (struct bounds){true, MIN(one.lower, other.lower), MAX(one.upper, other.upper)};
}

/* Loops check nothing, so they are built only when the distance between any two bytes fits. */
static bool has_loop(struct maker *maker, const struct shape *shape)
{
    width_of(maker, shape->data);
    return shape->size > 0 && !maker->overflowed && !maker->storage.exhausted;
}

struct shape shape_of(const struct datatype *type)
{
    return (struct shape){
        .size = type->size,
        .data = {type->size > 0, type->true_lower_bound,
                 type->true_lower_bound + type->true_extent},
        .padded = {type->size > 0, type->lower_bound, type->lower_bound + type->extent},
        .markers = {type->has_markers, type->lower_bound, type->lower_bound + type->extent},
        .alignment = type->alignment,
        .loop = type->program ? type->program->one : loop_of_run(0, (size_t)type->size),
    };
}

struct shape shape_of_block(struct maker *maker, const struct datatype *type, MPI_Count count)
{
    return shape_repeat(maker, shape_of(type), count, type->extent);
}

struct shape shape_repeat(struct maker *maker, struct shape shape, MPI_Count count,
                          MPI_Count stride)
{
    if (count == 0)
        return (struct shape){0};
    if (count == 1)
        return shape;

    MPI_Aint last = checked_product(maker, count - 1, stride);

    shape.size = checked_product(maker, shape.size, count);
    shape.data = united(shape.data, shifted(maker, shape.data, last));
    shape.padded = united(shape.padded, shifted(maker, shape.padded, last));
    shape.markers = united(shape.markers, shifted(maker, shape.markers, last));
    if (has_loop(maker, &shape))
        shape.loop = loop_repeat(&maker->storage, shape.loop, (size_t)count, stride);
    return shape;
}

struct shape shape_shift(struct maker *maker, struct shape shape, MPI_Count distance)
{
    shape.data = shifted(maker, shape.data, distance);
    shape.padded = shifted(maker, shape.padded, distance);
    shape.markers = shifted(maker, shape.markers, distance);
    if (has_loop(maker, &shape))
        shape.loop.start += distance;
    return shape;
}

struct shape shape_resize(struct maker *maker, struct shape shape, MPI_Count lower,
                          MPI_Count extent)
{
    shape.markers =
        (struct bounds){true, checked_sum(maker, lower, 0), checked_sum(maker, lower, extent)};
    return shape;
}

struct shape_list shape_list_start(struct maker *maker, MPI_Count length)
{
    return (struct shape_list){maker, .loops = {&maker->storage, .expected = (size_t)length}};
}

void shape_list_add(struct shape_list *list, struct shape shape)
{
    struct shape *sum = &list->sum;

    sum->size = checked_sum(list->maker, sum->size, shape.size);
    sum->data = united(sum->data, shape.data);
    sum->padded = united(sum->padded, shape.padded);
    sum->markers = united(sum->markers, shape.markers);
    sum->alignment = MAX(sum->alignment, shape.alignment);
    if (shape.size > 0 && has_loop(list->maker, sum))
        loop_list_add(&list->loops, shape.loop);
}

struct shape shape_list_finish(struct shape_list *list)
{
    list->sum.loop = loop_list_finish(&list->loops);
    return list->sum;
}

struct bounds outer_bounds(struct maker *maker, const struct shape *shape)
{
    struct bounds bounds = shape->markers.exist ? shape->markers : shape->padded;

    if (!shape->markers.exist && shape->data.exist) {
        MPI_Aint excess = width_of(maker, bounds) % shape->alignment;

        bounds.upper = checked_sum(maker, bounds.upper, excess ? shape->alignment - excess : 0);
    }
    return bounds;
}

void shape_measure(struct maker *maker, const struct shape *shape, struct datatype *type)
{
    struct bounds bounds = outer_bounds(maker, shape);
    bool is_one_run = shape->loop.count == 1 && !shape->loop.body;

    type->size = shape->size;
    type->lower_bound = bounds.lower;
    type->extent = width_of(maker, bounds);
    type->true_lower_bound = shape->data.lower;
    type->true_extent = width_of(maker, shape->data);
    type->has_markers = shape->markers.exist;
    type->alignment = shape->alignment;
    type->contiguous = type->size == 0 || (is_one_run && type->size == type->extent);
}

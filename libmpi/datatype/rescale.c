#include "datatype/rescale.h"

#include "datatype/derived.h"
#include "datatype/signature.h"
#include "error/error.h"
#include "procedures.h"

#include <stdlib.h>

#define DEPTH_LIMIT 256

struct scale {
    sizer *size_of;
    const void *context;
    int depth;
};

/* Reads a recipe's arguments in order. */
struct reader {
    const struct recipe *recipe;
    size_t taken[SHELVES];
};

static struct numbers take(struct reader *reader, enum shelf shelf, MPI_Count length)
{
    uintptr_t next =
        (uintptr_t)reader->recipe->shelves[shelf] + reader->taken[shelf] * shelf_width(shelf);

    reader->taken[shelf] += (size_t)length;
    return (struct numbers){(const void *)next, shelf_width(shelf)};
}

static const int *integers(struct reader *reader, MPI_Count length)
{
    return take(reader, INTEGERS, length).values;
}

static struct numbers counts(struct reader *reader, MPI_Count length)
{
    return take(reader, reader->recipe->lengths[LARGE_COUNTS] ? LARGE_COUNTS : INTEGERS, length);
}

static struct numbers addresses(struct reader *reader, MPI_Count length)
{
    return take(reader, reader->recipe->lengths[LARGE_COUNTS] ? LARGE_COUNTS : ADDRESSES, length);
}

static MPI_Count one_count(struct reader *reader)
{
    return number_at(counts(reader, 1), 0);
}

static int remake_subarray(struct reader *reader, struct datatype *old, struct datatype **made)
{
    int ndims = *integers(reader, 1);
    struct numbers sizes = counts(reader, ndims);
    struct numbers subsizes = counts(reader, ndims);
    struct numbers starts = counts(reader, ndims);

    return mpi_type_create_subarray(ndims, sizes, subsizes, starts, *integers(reader, 1), old,
                                    made);
}

static int remake_darray(struct reader *reader, struct datatype *old, struct datatype **made)
{
    const int *head = integers(reader, 3);
    int ndims = head[2];
    struct numbers sizes = counts(reader, ndims);
    const int *distribs = integers(reader, ndims);
    const int *dargs = integers(reader, ndims);
    const int *psizes = integers(reader, ndims);

    return mpi_type_create_darray(head[0], head[1], ndims, sizes, distribs, dargs, psizes,
                                  *integers(reader, 1), old, made);
}

/* The constructors that take a count and then one length for all blocks. */
static int remake_even(struct reader *reader, struct datatype *old, struct datatype **made)
{
    MPI_Count count = one_count(reader);
    MPI_Count length = one_count(reader);

    switch (reader->recipe->combiner) {
    case MPI_COMBINER_VECTOR:
        return mpi_type_vector_c(count, length, one_count(reader), old, made);
    case MPI_COMBINER_HVECTOR:
        return mpi_type_create_hvector_c(count, length, number_at(addresses(reader, 1), 0), old,
                                         made);
    case MPI_COMBINER_INDEXED_BLOCK:
        return mpi_type_create_indexed_block(count, length, counts(reader, count), old, made);
    default:
        return mpi_type_create_hindexed_block_c(count, length, addresses(reader, count).values, old,
                                                made);
    }
}

static int remake_uneven(struct reader *reader, struct datatype **types, struct datatype **made)
{
    MPI_Count count = one_count(reader);
    struct numbers lengths = counts(reader, count);

    switch (reader->recipe->combiner) {
    case MPI_COMBINER_INDEXED:
        return mpi_type_indexed(count, lengths, counts(reader, count), types[0], made);
    case MPI_COMBINER_HINDEXED:
        return mpi_type_create_hindexed(count, lengths, addresses(reader, count), types[0], made);
    default:
        return datatype_of_members(count, lengths, addresses(reader, count), types, made);
    }
}

/* Follows the recipe, but with other types. */
static int remake(const struct recipe *recipe, struct datatype **types, struct datatype **made)
{
    struct reader reader = {.recipe = recipe};
    struct numbers bounds;

    switch (recipe->combiner) {
    case MPI_COMBINER_DUP:
        *made = object_retain(types[0]);
        return MPI_SUCCESS;
    case MPI_COMBINER_CONTIGUOUS:
        return mpi_type_contiguous_c(one_count(&reader), types[0], made);
    case MPI_COMBINER_RESIZED:
        bounds = addresses(&reader, 2);
        return mpi_type_create_resized_c(types[0], number_at(bounds, 0), number_at(bounds, 1),
                                         made);
    case MPI_COMBINER_SUBARRAY:
        return remake_subarray(&reader, types[0], made);
    case MPI_COMBINER_DARRAY:
        return remake_darray(&reader, types[0], made);
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_STRUCT:
        return remake_uneven(&reader, types, made);
    default:
        return remake_even(&reader, types[0], made);
    }
}

static int rescale_basic(const struct scale *scale, struct datatype *type, struct datatype **made)
{
    MPI_Aint size;
    int code = scale->size_of(scale->context, type, &size);

    if (code)
        return code;

    struct maker maker = {0};
    struct datatype *byte = datatype_of(MPI_BYTE);
    struct construction call = {MPI_COMBINER_DUP, .types = &byte, .type_count = 1};
    struct signature *element = storage_allocate(&maker.storage, sizeof *element);

    if (!element)
        return fail_no_memory();

    *element = (struct signature){{size, 1, size}, .numbers = 1};
    code = datatype_derive(&maker, shape_of_block(&maker, byte, size), &call, made);
    if (!code)
        (*made)->signature = element;
    return code;
}

/* Each named type has a signature of its own. */
static struct datatype *type_with(const struct signature *element)
{
    struct object *const *named = datatype_class.predefined;

    while (!*named || ((struct datatype *)*named)->signature != element)
        named++;
    return (struct datatype *)*named;
}

static int rescale_pair(const struct scale *scale, const struct signature *pair,
                        struct datatype **made)
{
    struct datatype *members[2] = {NULL, NULL};
    int code = rescale_basic(scale, type_with(pair->parts[0].signature), &members[0]);

    if (!code)
        code = rescale_basic(scale, type_with(pair->parts[pair->part_count - 1].signature),
                             &members[1]);
    if (!code)
        code = datatype_of_members(
            2, (struct numbers){(int[]){1, 1}, sizeof(int)},
            (struct numbers){(MPI_Aint[]){0, members[0]->size}, sizeof(MPI_Aint)}, members, made);

    object_release(members[0]);
    object_release(members[1]);
    return code;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static int rescale(struct scale scale, struct datatype *type, struct datatype **made)
{
    const struct recipe *recipe = type->recipe;

    /* A marker has no data. */
    if (!recipe && !type->signature) {
        *made = object_retain(type);
        return MPI_SUCCESS;
    }
    if (!recipe || (recipe->type_count == 0 && recipe->combiner != MPI_COMBINER_STRUCT))
        return type->signature->parts ? rescale_pair(&scale, type->signature, made)
                                      : rescale_basic(&scale, type, made);
    if (++scale.depth > DEPTH_LIMIT)
        return fail(MPI_ERR_TYPE, "a datatype that is converted may be nested only %d deep",
                    DEPTH_LIMIT);

    struct datatype **types = calloc(recipe->type_count + 1, sizeof *types);
    int code = MPI_SUCCESS;

    if (!types)
        return fail_no_memory();

    for (size_t i = 0; i < recipe->type_count && !code; i++)
        if (i > 0 && recipe->types[i] == recipe->types[i - 1])
            types[i] = object_retain(types[i - 1]);
        else
            code = rescale(scale, recipe->types[i], &types[i]);
    if (!code)
        code = remake(recipe, types, made);

    for (size_t i = 0; i < recipe->type_count; i++)
        object_release(types[i]);
    free(types);
    return code;
}

int datatype_rescale(struct datatype *type, sizer *size_of, const void *context,
                     struct datatype **rescaled)
{
    return rescale((struct scale){size_of, context, 0}, type, rescaled);
}

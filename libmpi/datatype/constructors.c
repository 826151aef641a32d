/* The constructors of datatypes, but for those of arrays. */
#include "datatype/derived.h"
#include "error/error.h"
#include "procedures.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

static struct numbers only(const MPI_Count *value)
{
    return (struct numbers){value, sizeof *value};
}

static int contiguous(bool large, MPI_Count count, struct datatype *oldtype,
                      struct datatype **newtype)
{
    struct maker maker = {0};
    struct construction call = {
        MPI_COMBINER_CONTIGUOUS, {count_array(large, only(&count), 1)}, &oldtype, .type_count = 1};

    return datatype_derive(&maker, shape_of_block(&maker, oldtype, count), &call, newtype);
}

int mpi_type_contiguous(int count, struct datatype *oldtype, struct datatype **newtype)
{
    return contiguous(false, count, oldtype, newtype);
}

int mpi_type_contiguous_c(MPI_Count count, struct datatype *oldtype, struct datatype **newtype)
{
    return contiguous(true, count, oldtype, newtype);
}

/* Whether a constructor's strides and displacements are in bytes, rather than in extents. */
static bool counts_bytes(int combiner)
{
    return combiner != MPI_COMBINER_VECTOR && combiner != MPI_COMBINER_INDEXED &&
           combiner != MPI_COMBINER_INDEXED_BLOCK;
}

static struct argument distances(int combiner, bool large, struct numbers values, MPI_Count length)
{
    return (counts_bytes(combiner) ? address_array : count_array)(large, values, length);
}

static MPI_Count in_bytes(struct maker *maker, int combiner, MPI_Count distance,
                          const struct datatype *type)
{
    return counts_bytes(combiner) ? distance : checked_product(maker, distance, type->extent);
}

static int vector(int combiner, bool large, MPI_Count count, MPI_Count blocklength,
                  MPI_Count stride, struct datatype *oldtype, struct datatype **newtype)
{
    struct maker maker = {0};
    struct shape block = shape_of_block(&maker, oldtype, blocklength);
    MPI_Count bytes = count > 1 ? in_bytes(&maker, combiner, stride, oldtype) : 0;
    struct construction call = {
        combiner,
        {count_array(large, only(&count), 1), count_array(large, only(&blocklength), 1),
         distances(combiner, large, only(&stride), 1)},
        &oldtype,
        .type_count = 1,
    };

    return datatype_derive(&maker, shape_repeat(&maker, block, count, bytes), &call, newtype);
}

int mpi_type_vector(int count, int blocklength, int stride, struct datatype *oldtype,
                    struct datatype **newtype)
{
    return vector(MPI_COMBINER_VECTOR, false, count, blocklength, stride, oldtype, newtype);
}

int mpi_type_vector_c(MPI_Count count, MPI_Count blocklength, MPI_Count stride,
                      struct datatype *oldtype, struct datatype **newtype)
{
    return vector(MPI_COMBINER_VECTOR, true, count, blocklength, stride, oldtype, newtype);
}

int mpi_type_create_hvector(int count, int blocklength, MPI_Aint stride, struct datatype *oldtype,
                            struct datatype **newtype)
{
    return vector(MPI_COMBINER_HVECTOR, false, count, blocklength, stride, oldtype, newtype);
}

int mpi_type_create_hvector_c(MPI_Count count, MPI_Count blocklength, MPI_Count stride,
                              struct datatype *oldtype, struct datatype **newtype)
{
    return vector(MPI_COMBINER_HVECTOR, true, count, blocklength, stride, oldtype, newtype);
}

/* The arguments of the indexed and struct constructors. */
struct blocks {
    int combiner;
    bool large;
    MPI_Count count;
    struct numbers lengths; /* one for all, in the `_block` constructors */
    struct numbers displacements;
    struct datatype *const *types; /* one for all, but in a struct */
};

static bool have_one_length(const struct blocks *blocks)
{
    return blocks->combiner == MPI_COMBINER_INDEXED_BLOCK ||
           blocks->combiner == MPI_COMBINER_HINDEXED_BLOCK;
}

/* The places of a struct's members that are this marker. */
static struct bounds places_of(MPI_Datatype marker, const struct blocks *blocks)
{
    struct bounds places = {false, INTPTR_MAX, INTPTR_MIN};

    for (MPI_Count i = 0; blocks->combiner == MPI_COMBINER_STRUCT && i < blocks->count; i++)
        if (blocks->types[i] == datatype_of(marker) && number_at(blocks->lengths, i) > 0)
            places = (struct bounds){true, MIN(places.lower, number_at(blocks->displacements, i)),
                                     MAX(places.upper, number_at(blocks->displacements, i))};
    return places;
}

static struct shape with_markers(struct maker *maker, struct shape shape,
                                 const struct blocks *blocks)
{
    struct bounds lower = places_of(LOWER_MARKER, blocks);
    struct bounds upper = places_of(UPPER_MARKER, blocks);

    if (lower.exist || upper.exist) {
        struct bounds plain = outer_bounds(maker, &shape);

        shape.markers = (struct bounds){true, lower.exist ? lower.lower : plain.lower,
                                        upper.exist ? upper.upper : plain.upper};
    }
    return shape;
}

static struct shape shape_of_blocks(struct maker *maker, const struct blocks *blocks)
{
    struct shape_list list = shape_list_start(maker, blocks->count);
    const struct datatype *last_type = NULL;
    MPI_Count last_length = 0;
    struct shape block = {0};

    for (MPI_Count i = 0; i < blocks->count; i++) {
        const struct datatype *type =
            blocks->types[blocks->combiner == MPI_COMBINER_STRUCT ? i : 0];
        MPI_Count length = number_at(blocks->lengths, have_one_length(blocks) ? 0 : i);

        if (length == 0)
            continue;

        /* Equal blocks share their loops, so that a regular list can be seen to be one. */
        if (type != last_type || length != last_length)
            block = shape_of_block(maker, type, length);
        last_type = type;
        last_length = length;

        MPI_Count place =
            in_bytes(maker, blocks->combiner, number_at(blocks->displacements, i), type);
        shape_list_add(&list, shape_shift(maker, block, place));
    }
    return with_markers(maker, shape_list_finish(&list), blocks);
}

static int of_blocks(struct blocks blocks, struct datatype **newtype)
{
    struct maker maker = {0};
    MPI_Count length_count = have_one_length(&blocks) ? 1 : blocks.count;
    struct construction call = {
        blocks.combiner,
        {count_array(blocks.large, only(&blocks.count), 1),
         count_array(blocks.large, blocks.lengths, length_count),
         distances(blocks.combiner, blocks.large, blocks.displacements, blocks.count)},
        blocks.types,
        blocks.combiner == MPI_COMBINER_STRUCT ? blocks.count : 1,
        blocks.lengths,
    };
    int code =
        check_each_at_least(MPI_ERR_ARG, "array_of_blocklengths", blocks.lengths, length_count, 0);

    return code ? code : datatype_derive(&maker, shape_of_blocks(&maker, &blocks), &call, newtype);
}

int mpi_type_indexed(MPI_Count count, struct numbers lengths, struct numbers displacements,
                     struct datatype *oldtype, struct datatype **newtype)
{
    return of_blocks((struct blocks){MPI_COMBINER_INDEXED, are_large(lengths), count, lengths,
                                     displacements, &oldtype},
                     newtype);
}

int mpi_type_create_hindexed(MPI_Count count, struct numbers lengths, struct numbers displacements,
                             struct datatype *oldtype, struct datatype **newtype)
{
    return of_blocks((struct blocks){MPI_COMBINER_HINDEXED, are_large(lengths), count, lengths,
                                     displacements, &oldtype},
                     newtype);
}

int mpi_type_create_indexed_block(MPI_Count count, MPI_Count blocklength,
                                  struct numbers displacements, struct datatype *oldtype,
                                  struct datatype **newtype)
{
    return of_blocks((struct blocks){MPI_COMBINER_INDEXED_BLOCK, are_large(displacements), count,
                                     only(&blocklength), displacements, &oldtype},
                     newtype);
}

int mpi_type_create_hindexed_block(int count, int blocklength, const MPI_Aint displacements[],
                                   struct datatype *oldtype, struct datatype **newtype)
{
    return of_blocks((struct blocks){MPI_COMBINER_HINDEXED_BLOCK,
                                     false,
                                     count,
                                     {&blocklength, sizeof blocklength},
                                     {displacements, sizeof *displacements},
                                     &oldtype},
                     newtype);
}

int mpi_type_create_hindexed_block_c(MPI_Count count, MPI_Count blocklength,
                                     const MPI_Count displacements[], struct datatype *oldtype,
                                     struct datatype **newtype)
{
    return of_blocks((struct blocks){MPI_COMBINER_HINDEXED_BLOCK,
                                     true,
                                     count,
                                     only(&blocklength),
                                     {displacements, sizeof *displacements},
                                     &oldtype},
                     newtype);
}

static int find_types(const MPI_Datatype handles[], MPI_Count count, struct datatype **types)
{
    char name[48];

    for (MPI_Count i = 0; i < count; i++) {
        types[i] = datatype_of(handles[i]);
        if (!types[i]) {
            snprintf(name, sizeof name, "array_of_types[%" PRId64 "]", i);
            return fail_handle(name, &datatype_class, handles[i]);
        }
    }
    return MPI_SUCCESS;
}

int datatype_of_members(MPI_Count count, struct numbers lengths, struct numbers displacements,
                        struct datatype *const *types, struct datatype **newtype)
{
    return of_blocks((struct blocks){MPI_COMBINER_STRUCT, are_large(lengths), count, lengths,
                                     displacements, types},
                     newtype);
}

int mpi_type_create_struct(MPI_Count count, struct numbers lengths, struct numbers displacements,
                           const MPI_Datatype array_of_types[], struct datatype **newtype)
{
    struct datatype **types = calloc((size_t)count + 1, sizeof *types);
    int code = types ? find_types(array_of_types, count, types) : fail_no_memory();

    if (!code)
        code = datatype_of_members(count, lengths, displacements, types, newtype);
    free(types);
    return code;
}

static int resized(bool large, struct datatype *oldtype, MPI_Count lb, MPI_Count extent,
                   struct datatype **newtype)
{
    struct maker maker = {0};
    struct shape shape = shape_resize(&maker, shape_of(oldtype), lb, extent);
    struct construction call = {
        MPI_COMBINER_RESIZED,
        {address_array(large, only(&lb), 1), address_array(large, only(&extent), 1)},
        &oldtype,
        .type_count = 1,
    };

    return datatype_derive(&maker, shape, &call, newtype);
}

int mpi_type_create_resized(struct datatype *oldtype, MPI_Aint lb, MPI_Aint extent,
                            struct datatype **newtype)
{
    return resized(false, oldtype, lb, extent, newtype);
}

int mpi_type_create_resized_c(struct datatype *oldtype, MPI_Count lb, MPI_Count extent,
                              struct datatype **newtype)
{
    return resized(true, oldtype, lb, extent, newtype);
}

/* Datatypes for parts of arrays with several dimensions. */
#include "binding/bridge.h"
#include "datatype/derived.h"
#include "error/error.h"
#include "procedures.h"

#include <inttypes.h>
#include <sys/param.h>

static int check_layout(int ndims, int order)
{
    if (ndims < 1)
        return fail(MPI_ERR_ARG, "ndims is %d, but must be at least 1", ndims);
    if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
        return fail(MPI_ERR_ARG, "order is %d, but must be MPI_ORDER_C or MPI_ORDER_FORTRAN",
                    order);
    return MPI_SUCCESS;
}

/* The dimension that varies fastest comes first. */
static int nth_dimension(int nth, int ndims, int order)
{
    return order == MPI_ORDER_FORTRAN ? nth : ndims - 1 - nth;
}

static int check_subarray(int ndims, struct numbers sizes, struct numbers subsizes,
                          struct numbers starts, int order)
{
    int code = check_layout(ndims, order);

    /* Programs give empty arrays and parts to ranks without data, and other MPIs let them. */
    if (!code)
        code = check_each_at_least(MPI_ERR_ARG, "array_of_sizes", sizes, ndims, 0);
    if (!code)
        code = check_each_at_least(MPI_ERR_ARG, "array_of_subsizes", subsizes, ndims, 0);
    if (!code)
        code = check_each_at_least(MPI_ERR_ARG, "array_of_starts", starts, ndims, 0);

    for (int i = 0; i < ndims && !code; i++)
        if (number_at(subsizes, i) > number_at(sizes, i) - number_at(starts, i))
            code = fail(MPI_ERR_ARG,
                        "array_of_subsizes[%d] is %" PRId64 " and starts at %" PRId64
                        ", but the array's size there is %" PRId64,
                        i, number_at(subsizes, i), number_at(starts, i), number_at(sizes, i));
    return code;
}

/* `count` neighbours along a dimension, from index `first` on. */
static struct shape slice(struct maker *maker, struct shape shape, MPI_Aint pitch, MPI_Count first,
                          MPI_Count count)
{
    return shape_shift(maker, shape_repeat(maker, shape, count, pitch),
                       checked_product(maker, first, pitch));
}

int mpi_type_create_subarray(int ndims, struct numbers sizes, struct numbers subsizes,
                             struct numbers starts, int order, struct datatype *oldtype,
                             struct datatype **newtype)
{
    int code = check_subarray(ndims, sizes, subsizes, starts, order);

    if (code)
        return code;

    struct maker maker = {0};
    struct shape shape = shape_of(oldtype);
    MPI_Aint pitch = oldtype->extent;

    for (int nth = 0; nth < ndims; nth++) {
        int i = nth_dimension(nth, ndims, order);

        shape = slice(&maker, shape, pitch, number_at(starts, i), number_at(subsizes, i));
        pitch = checked_product(&maker, pitch, number_at(sizes, i));
    }

    bool large = are_large(sizes);
    struct construction call = {
        MPI_COMBINER_SUBARRAY,
        {integer_array(&ndims, 1), count_array(large, sizes, ndims),
         count_array(large, subsizes, ndims), count_array(large, starts, ndims),
         integer_array(&order, 1)},
        &oldtype,
        .type_count = 1,
    };
    return datatype_derive(&maker, shape_resize(&maker, shape, 0, pitch), &call, newtype);
}

/* How one dimension is shared out. */
struct distribution {
    MPI_Count size;
    int kind;
    int argument;
    int processes;
};

static MPI_Count even_share(struct distribution distribution)
{
    return distribution.size / distribution.processes +
           (distribution.size % distribution.processes != 0);
}

static int block_named_by(int argument)
{
    return argument == NATIVE_BLOCK_OF_19 ? 19 : argument;
}

static int check_distribution(int i, struct distribution distribution)
{
    int kind = distribution.kind;
    int argument = distribution.argument;

    if (kind != MPI_DISTRIBUTE_BLOCK && kind != MPI_DISTRIBUTE_CYCLIC &&
        kind != MPI_DISTRIBUTE_NONE)
        return fail(MPI_ERR_ARG, "array_of_distribs[%d] is %d, which is not a distribution", i,
                    kind);
    if (distribution.processes < 1)
        return fail(MPI_ERR_ARG, "array_of_psizes[%d] is %d, but must be at least 1", i,
                    distribution.processes);

    if (kind == MPI_DISTRIBUTE_NONE || argument == MPI_DISTRIBUTE_DFLT_DARG)
        return MPI_SUCCESS;

    MPI_Count least = kind == MPI_DISTRIBUTE_BLOCK ? MAX(even_share(distribution), 1) : 1;
    if (block_named_by(argument) < least)
        return fail(MPI_ERR_ARG, "array_of_dargs[%d] is %d, but must be at least %" PRId64, i,
                    block_named_by(argument), least);
    return MPI_SUCCESS;
}

/* Every distribution deals out blocks in turn. This is their length. */
static MPI_Count block_length(struct distribution distribution)
{
    if (distribution.kind == MPI_DISTRIBUTE_NONE)
        return MAX(distribution.size, 1);
    if (distribution.argument != MPI_DISTRIBUTE_DFLT_DARG)
        return block_named_by(distribution.argument);
    return distribution.kind == MPI_DISTRIBUTE_CYCLIC ? 1 : MAX(even_share(distribution), 1);
}

/* A process's whole blocks, and then the short last one if that falls to it. */
static struct shape share_of(struct maker *maker, struct shape shape, MPI_Aint pitch,
                             struct distribution distribution, int coordinate)
{
    struct shape_list list = shape_list_start(maker, 2);
    MPI_Count length = block_length(distribution);
    MPI_Count blocks = distribution.size / length;
    MPI_Count leftover = blocks % distribution.processes;
    MPI_Count mine = blocks / distribution.processes + (coordinate < leftover);

    if (mine > 0) {
        struct shape first = slice(maker, shape, pitch, coordinate * length, length);
        MPI_Count period = mine > 1 ? length * distribution.processes : 0;

        shape_list_add(&list,
                       shape_repeat(maker, first, mine, checked_product(maker, period, pitch)));
    }
    if (coordinate == leftover)
        shape_list_add(&list,
                       slice(maker, shape, pitch, blocks * length, distribution.size % length));
    return shape_list_finish(&list);
}

/* The arguments of MPI_Type_create_darray. */
struct grid {
    int size;
    int rank;
    int ndims;
    struct numbers gsizes;
    const int *distribs;
    const int *dargs;
    const int *psizes;
    int order;
};

static struct distribution distribution_of(const struct grid *grid, int i)
{
    return (struct distribution){number_at(grid->gsizes, i), grid->distribs[i], grid->dargs[i],
                                 grid->psizes[i]};
}

static int check_grid(const struct grid *grid)
{
    int code = check_layout(grid->ndims, grid->order);
    MPI_Count processes = 1;

    if (!code && grid->rank >= grid->size)
        code = fail(MPI_ERR_RANK, "rank is %d, but size is %d", grid->rank, grid->size);
    if (!code)
        code = check_each_at_least(MPI_ERR_ARG, "array_of_gsizes", grid->gsizes, grid->ndims, 0);

    for (int i = 0; i < grid->ndims && !code && processes <= grid->size; i++) {
        code = check_distribution(i, distribution_of(grid, i));
        processes *= grid->psizes[i];
    }
    if (!code && processes != grid->size)
        code = fail(MPI_ERR_ARG, "size is %d, which is not the product of array_of_psizes",
                    grid->size);
    return code;
}

static struct shape shape_of_share(struct maker *maker, const struct grid *grid,
                                   const struct datatype *oldtype)
{
    struct shape shape = shape_of(oldtype);
    MPI_Aint pitch = oldtype->extent;
    int passed = 1;

    for (int nth = 0; nth < grid->ndims; nth++) {
        struct distribution along =
            distribution_of(grid, nth_dimension(nth, grid->ndims, grid->order));

        /* Ranks are in row-major order, whatever the order of the array. */
        int step = grid->order == MPI_ORDER_C ? passed : grid->size / passed / along.processes;

        shape = share_of(maker, shape, pitch, along, grid->rank / step % along.processes);
        pitch = checked_product(maker, pitch, along.size);
        passed *= along.processes;
    }
    return shape_resize(maker, shape, 0, pitch);
}

int mpi_type_create_darray(int size, int rank, int ndims, struct numbers gsizes,
                           const int distribs[], const int dargs[], const int psizes[], int order,
                           struct datatype *oldtype, struct datatype **newtype)
{
    struct maker maker = {0};
    struct grid grid = {size, rank, ndims, gsizes, distribs, dargs, psizes, order};
    struct construction call = {
        MPI_COMBINER_DARRAY,
        {integer_array(&size, 1), integer_array(&rank, 1), integer_array(&ndims, 1),
         count_array(are_large(gsizes), gsizes, ndims), integer_array(distribs, ndims),
         integer_array(dargs, ndims), integer_array(psizes, ndims), integer_array(&order, 1)},
        &oldtype,
        .type_count = 1,
    };
    int code = check_grid(&grid);

    return code ? code
                : datatype_derive(&maker, shape_of_share(&maker, &grid, oldtype), &call, newtype);
}

/* Cartesian grids, in row-major order. */
#include "api/checks.h"
#include "procedures.h"
#include "topology/topology.h"

#include <stdlib.h>

/* How far apart ranks are that differ by one in this dimension. */
static int stride_of(const struct topology *topology, int dimension)
{
    int stride = 1;

    for (int i = dimension + 1; i < topology->grid.dimensions; i++)
        stride *= topology->grid.sizes[i];
    return stride;
}

static int coordinate_of(const struct topology *topology, int rank, int dimension)
{
    return rank / stride_of(topology, dimension) % topology->grid.sizes[dimension];
}

/* Negative if the coordinate is beyond an edge. */
static int wrapped(const struct topology *topology, int dimension, int64_t coordinate)
{
    int size = topology->grid.sizes[dimension];

    if (topology->grid.periodic[dimension])
        return (int)((coordinate % size + size) % size);
    return coordinate >= 0 && coordinate < size ? (int)coordinate : -1;
}

static int shifted(const struct topology *topology, int rank, int dimension, int64_t distance)
{
    int from = coordinate_of(topology, rank, dimension);
    int to = wrapped(topology, dimension, from + distance);

    return to < 0 ? MPI_PROC_NULL : rank + (to - from) * stride_of(topology, dimension);
}

/* The grid of those dimensions that are kept (all, for NULL), as the given rank of it sees it. */
static struct topology *grid_new(int ndims, const int dims[], const int periods[], const int kept[],
                                 int rank)
{
    struct topology *topology = topology_new(MPI_CART, 4 * (size_t)ndims);
    int count = 0;

    if (!topology)
        return NULL;

    topology->grid.sizes = topology->numbers;
    topology->grid.periodic = topology->grid.sizes + ndims;
    for (int i = 0; i < ndims; i++) {
        if (!kept || kept[i]) {
            topology->grid.sizes[count] = dims[i];
            topology->grid.periodic[count++] = periods[i] != 0;
        }
    }
    topology->grid.dimensions = count;

    int *ranks = topology->grid.periodic + ndims;
    for (int i = 0; i < 2 * count; i++)
        ranks[i] = shifted(topology, rank, i / 2, i % 2 ? 1 : -1);
    topology->neighbours = (struct neighbours){2 * count, 2 * count, ranks, ranks, true};
    return topology;
}

static int measure_grid(const struct comm *comm, int ndims, const int dims[], int *size)
{
    int64_t points = 1;

    if (ndims < 0)
        return check_not_negative(MPI_ERR_DIMS, "ndims", ndims);

    for (int i = 0; i < ndims; i++) {
        if (dims[i] < 1)
            return fail(MPI_ERR_DIMS, "dims[%d] is %d, but must be positive", i, dims[i]);
        points *= dims[i];
        if (points > comm->size)
            return fail(MPI_ERR_TOPOLOGY,
                        "dims[%d] is %d, which makes more points than %s's %d ranks", i, dims[i],
                        comm_label(comm), comm->size);
    }

    *size = (int)points;
    return check_intra("comm", comm);
}

int mpi_cart_create(struct comm *comm_old, int ndims, const int dims[], const int periods[],
                    int reorder, struct comm **comm_cart)
{
    int size;
    int code = measure_grid(comm_old, ndims, dims, &size);

    (void)reorder;
    if (code)
        return code;
    return topology_attach(comm_old, size, grid_new(ndims, dims, periods, NULL, comm_old->rank),
                           comm_cart);
}

int mpi_cart_map(struct comm *comm, int ndims, const int dims[], const int periods[], int *newrank)
{
    int size;
    int code = measure_grid(comm, ndims, dims, &size);

    (void)periods;
    if (!code)
        *newrank = comm->rank < size ? comm->rank : MPI_UNDEFINED;
    return code;
}

/* The rank in the grid of the point at `place` in this rank's subgrid. */
static int rank_in_whole(const struct comm *comm, const int kept[], int place)
{
    const struct topology *topology = comm->topology;
    int rank = 0;
    int stride = 1;

    for (int i = topology->grid.dimensions - 1; i >= 0; i--) {
        int size = topology->grid.sizes[i];

        rank += stride * (kept[i] ? place % size : comm->rank / stride % size);
        place /= kept[i] ? size : 1;
        stride *= size;
    }
    return rank;
}

static struct group *group_of_subgrid(const struct comm *comm, const int kept[])
{
    const struct topology *topology = comm->topology;
    int size = 1;

    for (int i = 0; i < topology->grid.dimensions; i++)
        size *= kept[i] ? topology->grid.sizes[i] : 1;

    int *members = calloc((size_t)size, sizeof(int));
    for (int place = 0; members && place < size; place++)
        members[place] = group_process(comm->group, rank_in_whole(comm, kept, place));

    struct group *group = members ? group_of_list(members, size, comm->group->session) : NULL;
    free(members);
    return group;
}

int mpi_cart_sub(struct comm *comm, const int remain_dims[], struct comm **newcomm)
{
    const struct topology *whole = comm->topology;
    int code = topology_check(comm, MPI_CART);

    if (!code)
        code = check_array("remain_dims", remain_dims, whole->grid.dimensions);
    if (code)
        return code;

    struct group *group = group_of_subgrid(comm, remain_dims);
    struct topology *part = group ? grid_new(whole->grid.dimensions, whole->grid.sizes,
                                             whole->grid.periodic, remain_dims, group->rank)
                                  : NULL;

    code = part ? mpi_comm_create(comm, group, newcomm) : fail_no_memory();
    object_release(group);
    if (code)
        object_release(part);
    else
        (*newcomm)->topology = part;
    return code;
}

int mpi_cartdim_get(struct comm *comm, int *ndims)
{
    int code = topology_check(comm, MPI_CART);

    if (!code)
        *ndims = comm->topology->grid.dimensions;
    return code;
}

int mpi_cart_coords(struct comm *comm, int rank, int maxdims, int coords[])
{
    int code = topology_check(comm, MPI_CART);

    if (!code)
        code = check_node("rank", -1, rank, comm->size);
    if (code)
        return code;

    int dimensions = comm->topology->grid.dimensions;
    if (maxdims < dimensions)
        return fail(MPI_ERR_ARG, "maxdims is %d, but the grid has %d dimensions", maxdims,
                    dimensions);

    for (int i = 0; i < dimensions; i++)
        coords[i] = coordinate_of(comm->topology, rank, i);
    return MPI_SUCCESS;
}

int mpi_cart_get(struct comm *comm, int maxdims, int dims[], int periods[], int coords[])
{
    const struct topology *topology = comm->topology;
    int code = mpi_cart_coords(comm, comm->rank, maxdims, coords);

    if (!code) {
        give_numbers(dims, maxdims, topology->grid.sizes, topology->grid.dimensions);
        give_numbers(periods, maxdims, topology->grid.periodic, topology->grid.dimensions);
    }
    return code;
}

int mpi_cart_rank(struct comm *comm, const int coords[], int *rank)
{
    const struct topology *topology = comm->topology;
    int code = topology_check(comm, MPI_CART);

    if (!code)
        code = check_array("coords", coords, topology->grid.dimensions);
    if (code)
        return code;

    *rank = 0;
    for (int i = 0; i < topology->grid.dimensions; i++) {
        int coordinate = wrapped(topology, i, coords[i]);

        if (coordinate < 0)
            return fail(MPI_ERR_ARG,
                        "coords[%d] is %d, but that dimension has %d points and no period", i,
                        coords[i], topology->grid.sizes[i]);
        *rank = *rank * topology->grid.sizes[i] + coordinate;
    }
    return MPI_SUCCESS;
}

int mpi_cart_shift(struct comm *comm, int direction, int disp, int *rank_source, int *rank_dest)
{
    int code = topology_check(comm, MPI_CART);

    if (code)
        return code;
    if (direction < 0 || direction >= comm->topology->grid.dimensions)
        return fail(MPI_ERR_DIMS, "direction is %d, but the grid has %d dimensions", direction,
                    comm->topology->grid.dimensions);

    *rank_source = shifted(comm->topology, comm->rank, direction, -(int64_t)disp);
    *rank_dest = shifted(comm->topology, comm->rank, direction, disp);
    return MPI_SUCCESS;
}

/* Cartesian grids, graphs and distributed graphs.
 * ranks: 7
 */
#include "../comm/members.h"

#define WORLD MPI_COMM_WORLD

static void check_kind(MPI_Comm comm, int expected)
{
    MPI_Comm copy;
    int kind;

    MPI_Comm_dup(comm, &copy);
    MPI_Topo_test(copy, &kind);
    CHECK_EQUAL(kind, expected);
    MPI_Comm_free(&copy);
}

/* Two rows of three, of which the rows wrap around. */
static void on_grid(MPI_Comm grid)
{
    int row = rank / 3;
    int column = rank % 3;
    int found[3][2];
    MPI_Comm part;

    check_kind(grid, MPI_CART);
    MPI_Cart_get(grid, 2, found[0], found[1], found[2]);
    CHECK(memcmp(found, (int[]){2, 3, 0, 1, row, column}, sizeof found) == 0);
    MPI_Cart_coords(grid, 5, 2, found[0]);
    MPI_Cart_rank(grid, (int[]){1, -7}, found[1]);
    CHECK(found[0][0] == 1 && found[0][1] == 2 && found[1][0] == 5);
    CHECK_FAILS(MPI_Cart_rank(grid, (int[]){2, 0}, found[0]), MPI_ERR_ARG, "coords[0] is 2");

    MPI_Cart_shift(grid, 0, 1, &found[0][0], &found[0][1]);
    CHECK(found[0][row] == MPI_PROC_NULL && found[0][1 - row] == (rank + 3) % 6);
    MPI_Cart_shift(grid, 1, -4, &found[0][0], &found[0][1]);
    CHECK(found[0][0] == 3 * row + (column + 1) % 3 && found[0][1] == 3 * row + (column + 2) % 3);

    MPI_Cart_sub(grid, (int[]){true, false}, &part);
    check_and_free(part, column, 3, 2);
    MPI_Cart_sub(grid, (int[]){false, false}, &part);
    MPI_Cartdim_get(part, found[0]);
    CHECK_EQUAL(found[0][0], 0);
    check_and_free(part, rank, 1, 1);
}

static void cartesian(void)
{
    const int dims[] = {2, 3};
    const int periods[] = {false, true};
    MPI_Comm grid;
    int mapped;

    MPI_Cart_map(WORLD, 2, dims, periods, &mapped);
    CHECK_EQUAL(mapped, rank < 6 ? rank : MPI_UNDEFINED);
    MPI_Cart_create(WORLD, 2, dims, periods, true, &grid);
    CHECK_EQUAL(grid == MPI_COMM_NULL, rank == 6);
    if (rank < 6) {
        on_grid(grid);
        check_and_free(grid, 0, 1, 6);
    }

    CHECK_FAILS(MPI_Cart_create(WORLD, 2, (int[]){4, 2}, periods, 0, &grid), MPI_ERR_TOPOLOGY,
                "7 ranks");
    CHECK_FAILS(MPI_Cartdim_get(WORLD, &mapped), MPI_ERR_TOPOLOGY, "no Cartesian topology");
}

static void graph(void)
{
    const int index[] = {2, 3, 3, 5};
    const int edges[] = {1, 3, 0, 0, 3};
    int found[2][5];
    MPI_Comm comm;

    MPI_Graph_map(WORLD, 4, index, edges, found[0]);
    CHECK_EQUAL(found[0][0], rank < 4 ? rank : MPI_UNDEFINED);
    MPI_Graph_create(WORLD, 4, index, edges, false, &comm);
    CHECK_EQUAL(comm == MPI_COMM_NULL, rank >= 4);
    if (rank >= 4)
        return;

    check_kind(comm, MPI_GRAPH);
    MPI_Graphdims_get(comm, found[0], found[1]);
    CHECK(found[0][0] == 4 && found[1][0] == 5);
    MPI_Graph_get(comm, 5, 5, found[0], found[1]);
    CHECK(!memcmp(found[0], index, sizeof index) && !memcmp(found[1], edges, sizeof edges));

    MPI_Graph_neighbors_count(comm, 3, found[0]);
    MPI_Graph_neighbors(comm, 3, 5, found[1]);
    CHECK(found[0][0] == 2 && found[1][0] == 0 && found[1][1] == 3);
    check_and_free(comm, 0, 1, 4);
}

/* A ring, whose edge from each rank weighs ten times that rank. */
static void check_ring(MPI_Comm comm, bool is_weighted)
{
    int previous = (rank + size - 1) % size;
    int found[4] = {0};

    check_kind(comm, MPI_DIST_GRAPH);
    MPI_Dist_graph_neighbors_count(comm, &found[0], &found[1], &found[2]);
    CHECK(found[0] == 1 && found[1] == 1 && found[2] == is_weighted);

    MPI_Dist_graph_neighbors(comm, 1, &found[0], is_weighted ? &found[1] : MPI_UNWEIGHTED, 1,
                             &found[2], is_weighted ? &found[3] : MPI_UNWEIGHTED);
    CHECK(found[0] == previous && found[2] == (rank + 1) % size);
    CHECK(!is_weighted || (found[1] == 10 * previous && found[3] == 10 * rank));
    check_and_free(comm, 0, 1, size);
}

static void distributed(void)
{
    const int sources[] = {6, 5, 4, 3, 2, 1, 0};
    const int degrees[] = {1, 1, 1, 1, 1, 1, 1};
    const int targets[] = {0, 6, 5, 4, 3, 2, 1};
    const int weights[] = {60, 50, 40, 30, 20, 10, 0};
    int previous = (rank + size - 1) % size;
    MPI_Comm comm;

    MPI_Dist_graph_create(WORLD, rank == 2 ? 7 : 0, sources, degrees, targets,
                          rank == 2 ? weights : MPI_WEIGHTS_EMPTY, MPI_INFO_NULL, false, &comm);
    check_ring(comm, true);
    MPI_Dist_graph_create(WORLD, 1, &sources[rank], degrees, &targets[rank], MPI_UNWEIGHTED,
                          MPI_INFO_NULL, false, &comm);
    check_ring(comm, false);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, &weights[6 - previous], 1,
                                   &targets[6 - rank], &weights[6 - rank], MPI_INFO_NULL, 0, &comm);
    check_ring(comm, true);

    CHECK_FAILS(MPI_Dist_graph_create(WORLD, 1, sources, degrees, weights, MPI_UNWEIGHTED,
                                      MPI_INFO_NULL, false, &comm),
                MPI_ERR_RANK, "destinations[0] is 60");
}

int main(void)
{
    start_test();
    return_errors();
    check_kind(WORLD, MPI_UNDEFINED);

    cartesian();
    graph();
    distributed();
    return MPI_Finalize();
}

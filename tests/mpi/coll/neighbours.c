/* Neighbourhood collectives, on grids whose neighbours coincide and on graphs with repeated edges.
 *
 * ranks: 1 2 6
 */
#include "check.h"

#define DEGREE 6
#define NOTHING (-1)

/* What a rank sends through one of its edges. */
static int word_of(int sender, int edge)
{
    return 100 * sender + edge;
}

static void expect_and_clear(int *got, const int *sources, const int *edges, int degree,
                             bool is_reversed)
{
    for (int i = 0; i < degree; i++) {
        int *word = &got[is_reversed ? degree - 1 - i : i];

        CHECK_EQUAL(*word, sources[i] == MPI_PROC_NULL ? NOTHING
                                                       : word_of(sources[i], edges ? edges[i] : 0));
        *word = NOTHING;
    }
}

/* Block i comes from sources[i], which sent it through edges[i]. */
static void try_all(MPI_Comm comm, const int *sources, const int *edges, int degree)
{
    int sent[DEGREE], got[DEGREE], ones[DEGREE], forward[DEGREE], backward[DEGREE];
    MPI_Aint forward_bytes[DEGREE], backward_bytes[DEGREE];
    MPI_Datatype types[DEGREE];
    MPI_Request request;

    for (int i = 0; i < DEGREE; i++) {
        sent[i] = word_of(rank, i);
        got[i] = NOTHING;
        ones[i] = 1;
        forward_bytes[i] = (forward[i] = i) * (MPI_Aint)sizeof(int);
        backward_bytes[i] = (backward[i] = degree - 1 - i) * (MPI_Aint)sizeof(int);
        types[i] = MPI_INT;
    }

    MPI_Neighbor_allgather(sent, 1, MPI_INT, got, 1, MPI_INT, comm);
    expect_and_clear(got, sources, NULL, degree, false);

    MPI_Neighbor_allgatherv(sent, 1, MPI_INT, got, ones, backward, MPI_INT, comm);
    expect_and_clear(got, sources, NULL, degree, true);

    MPI_Neighbor_alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, comm);
    expect_and_clear(got, sources, edges, degree, false);

    MPI_Ineighbor_alltoallv(sent, ones, forward, MPI_INT, got, ones, backward, MPI_INT, comm,
                            &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_and_clear(got, sources, edges, degree, true);

    MPI_Neighbor_alltoallw_init(sent, ones, forward_bytes, types, got, ones, backward_bytes, types,
                                comm, MPI_INFO_NULL, &request);
    MPI_Comm_free(&comm);
    for (int run = 0; run < 2; run++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect_and_clear(got, sources, edges, degree, true);
    }
    MPI_Request_free(&request);
}

static void test_grid(int is_periodic)
{
    int extents[] = {size > 2 ? 2 : 1, 1, size > 2 ? size / 2 : size};
    int periods[] = {is_periodic, is_periodic, is_periodic};
    int sources[DEGREE];
    MPI_Comm grid;

    MPI_Cart_create(MPI_COMM_WORLD, 3, extents, periods, false, &grid);
    for (int i = 0; i < DEGREE; i += 2)
        MPI_Cart_shift(grid, i / 2, 1, &sources[i], &sources[i + 1]);
    try_all(grid, sources, (int[]){1, 0, 3, 2, 5, 4}, DEGREE);
}

static void test_graph(void)
{
    int next = (rank + 1) % size;
    int previous = (rank + size - 1) % size;
    int sources[] = {previous, previous, rank};
    int weights[] = {1, 1, 1};
    MPI_Comm graph;

    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 3, sources, weights, 3,
                                   (int[]){next, next, rank}, weights, MPI_INFO_NULL, false,
                                   &graph);
    try_all(graph, sources, (int[]){0, 1, 2}, 3);
}

static void test_no_neighbours(void)
{
    int none[1] = {0};
    MPI_Comm graph;

    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 0, none, none, 0, none, none, MPI_INFO_NULL,
                                   false, &graph);
    CHECK_EQUAL(MPI_Neighbor_alltoallw(NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, graph), 0);
    CHECK_EQUAL(MPI_Neighbor_allgather(NULL, 1, MPI_INT, NULL, 1, MPI_INT, graph), 0);
    MPI_Comm_free(&graph);

    CHECK_FAILS(MPI_Neighbor_alltoall(&rank, 1, MPI_INT, none, 1, MPI_INT, MPI_COMM_WORLD),
                MPI_ERR_TOPOLOGY, "topology");
}

int main(void)
{
    start_test();

    test_grid(true);
    test_grid(false);
    test_graph();
    return_errors();
    test_no_neighbours();

    MPI_Finalize();
}

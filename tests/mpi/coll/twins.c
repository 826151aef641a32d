/* Each collective, in all three forms, with large counts. Blocks are one int, and all ranks are
 * neighbours, so that the neighbourhood collectives give what their namesakes do.
 * ranks: 3
 */
#include "check.h"

#define RANKS 3
#define UNTOUCHED (-1)

static const MPI_Datatype types[RANKS] = {MPI_INT, MPI_INT, MPI_INT};
static const MPI_Count large_ones[RANKS] = {1, 1, 1};
static const MPI_Aint large_places[RANKS] = {0, 1, 2};
static const MPI_Aint offsets[RANKS] = {0, sizeof(int), 2 * sizeof(int)};
static const int ones[RANKS] = {1, 1, 1};
static const int places[RANKS] = {0, 1, 2};

static int out[RANKS];
static int in[RANKS];
static MPI_Request request = MPI_REQUEST_NULL;
static MPI_Comm comm;

static void clear(void)
{
    for (int i = 0; i < RANKS; i++) {
        out[i] = 10 * rank + i;
        in[i] = UNTOUCHED;
    }
}

static void expect(const int *result, const int expected[RANKS], int line)
{
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; expected && i < RANKS; i++)
        check_equal(result[i], expected[i], "a word of the result", __FILE__, line);
    clear();
}

#define FORMS(result, expected, Name, name, twin, ...)                                             \
    (MPI_##Name##twin(__VA_ARGS__, comm), expect(result, expected, __LINE__),                      \
     MPI_I##name##twin(__VA_ARGS__, comm, &request), expect(result, expected, __LINE__),           \
     MPI_##Name##_init##twin(__VA_ARGS__, comm, MPI_INFO_NULL, &request), MPI_Start(&request),     \
     expect(result, expected, __LINE__), MPI_Request_free(&request))

#define ONE(word) ((int[]){word, UNTOUCHED, UNTOUCHED})
#define ONE_TO_ONE out, 1, MPI_INT, in, 1, MPI_INT
#define ONE_TO_ALL(counts, places) out, 1, MPI_INT, in, counts, places, MPI_INT
#define ALL_TO_ALL(counts, places, type) out, counts, places, type, in, counts, places, type

static void test_moves(const int *firsts, const int *column)
{
    const int *at_root = rank == 1 ? firsts : ONE(UNTOUCHED);

    FORMS(out, ((int[]){10, 11, 12}), Bcast, bcast, _c, out, RANKS, MPI_INT, 1);
    FORMS(in, at_root, Gather, gather, _c, ONE_TO_ONE, 1);
    FORMS(in, at_root, Gatherv, gatherv, _c, ONE_TO_ALL(large_ones, large_places), 1);
    FORMS(in, ONE(10 + rank), Scatter, scatter, _c, ONE_TO_ONE, 1);
    FORMS(in, ONE(10 + rank), Scatterv, scatterv, _c, out, large_ones, large_places, MPI_INT, in, 1,
          MPI_INT, 1);
    FORMS(in, firsts, Allgather, allgather, _c, ONE_TO_ONE);
    FORMS(in, firsts, Allgatherv, allgatherv, _c, ONE_TO_ALL(large_ones, large_places));
    FORMS(in, column, Alltoall, alltoall, _c, ONE_TO_ONE);
    FORMS(in, column, Alltoallv, alltoallv, _c, ALL_TO_ALL(large_ones, large_places, MPI_INT));
    FORMS(in, column, Alltoallw, alltoallw, _c, ALL_TO_ALL(large_ones, offsets, types));
}

static void test_reductions(void)
{
    const int *before = rank > 0 ? ONE(5 * rank * (rank - 1)) : NULL;
    const int *own_sum = ONE(30 + 3 * rank);

    FORMS(in, ONE(rank == 1 ? 30 : UNTOUCHED), Reduce, reduce, _c, out, in, 1, MPI_INT, MPI_SUM, 1);
    FORMS(in, ONE(30), Allreduce, allreduce, _c, out, in, 1, MPI_INT, MPI_SUM);
    FORMS(in, ONE(5 * rank * (rank + 1)), Scan, scan, _c, out, in, 1, MPI_INT, MPI_SUM);
    FORMS(in, before, Exscan, exscan, _c, out, in, 1, MPI_INT, MPI_SUM);
    FORMS(in, own_sum, Reduce_scatter, reduce_scatter, _c, out, in, large_ones, MPI_INT, MPI_SUM);
    FORMS(in, own_sum, Reduce_scatter_block, reduce_scatter_block, _c, out, in, 1, MPI_INT,
          MPI_SUM);
}

#define NEIGHBOURS(expected, name, twin, ...)                                                      \
    FORMS(in, expected, Neighbor_##name, neighbor_##name, twin, __VA_ARGS__)

static void test_neighbours(const int *firsts, const int *column)
{
    NEIGHBOURS(firsts, allgather, , ONE_TO_ONE);
    NEIGHBOURS(firsts, allgather, _c, ONE_TO_ONE);
    NEIGHBOURS(firsts, allgatherv, , ONE_TO_ALL(ones, places));
    NEIGHBOURS(firsts, allgatherv, _c, ONE_TO_ALL(large_ones, large_places));
    NEIGHBOURS(column, alltoall, , ONE_TO_ONE);
    NEIGHBOURS(column, alltoall, _c, ONE_TO_ONE);
    NEIGHBOURS(column, alltoallv, , ALL_TO_ALL(ones, places, MPI_INT));
    NEIGHBOURS(column, alltoallv, _c, ALL_TO_ALL(large_ones, large_places, MPI_INT));
    NEIGHBOURS(column, alltoallw, , ALL_TO_ALL(ones, offsets, types));
    NEIGHBOURS(column, alltoallw, _c, ALL_TO_ALL(large_ones, offsets, types));
}

int main(void)
{
    start_test();
    CHECK_EQUAL(size, RANKS);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, RANKS, places, ones, RANKS, places, ones,
                                   MPI_INFO_NULL, false, &comm);
    clear();

    const int firsts[RANKS] = {0, 10, 20};
    const int column[RANKS] = {rank, 10 + rank, 20 + rank};
    test_moves(firsts, column);
    test_reductions();
    test_neighbours(firsts, column);

    MPI_Comm_free(&comm);
    return MPI_Finalize();
}

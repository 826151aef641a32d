/* MPI_Dims_create against an exhaustive search, and on the hardest ints.
 * ranks: 1
 */
#include "check.h"

static int least_spread(int nodes)
{
    int least = nodes;

    for (int a = 1; a * a * a * a <= nodes; a++)
        for (int b = a; a * b * b * b <= nodes; b++)
            for (int c = b; a * b * c * c <= nodes; c++)
                if (nodes % (a * b * c) == 0 && nodes / (a * b * c) - a < least)
                    least = nodes / (a * b * c) - a;
    return least;
}

static int spread_of(int nodes, int count)
{
    int dims[40] = {0};
    int64_t product = 1;

    CHECK_EQUAL(MPI_Dims_create(nodes, count, dims), MPI_SUCCESS);
    for (int i = 0; i < count; i++) {
        CHECK(i == 0 || dims[i] <= dims[i - 1]);
        product *= dims[i];
    }
    CHECK_EQUAL(product, nodes);
    return dims[0] - dims[count - 1];
}

int main(void)
{
    int dims[3];

    start_test();
    return_errors();

    for (int nodes = 1; nodes < 3000; nodes++)
        CHECK_EQUAL(spread_of(nodes, 4), least_spread(nodes));

    for (int count = 2; count <= 40; count++) {
        CHECK_EQUAL(spread_of(2147483647, count), 2147483646);
        CHECK_EQUAL(spread_of(1 << 30, count) == 0, 30 % count == 0);
        CHECK(spread_of(2095133040, count) > 0);
    }

    MPI_Dims_create(5040, 3, memset(dims, 0, sizeof dims));
    CHECK(dims[0] == 21 && dims[1] == 16 && dims[2] == 15);

    memcpy(dims, (int[]){0, 3, 0}, sizeof dims);
    MPI_Dims_create(60, 3, dims);
    CHECK(dims[0] == 5 && dims[1] == 3 && dims[2] == 4);
    CHECK_FAILS(MPI_Dims_create(7, 2, (int[]){3, 0}), MPI_ERR_DIMS, "dims[0] is 3");
    return MPI_Finalize();
}

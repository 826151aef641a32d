/* Bad arguments, and ranks that disagree on counts.
 *
 * ranks: 2
 * settings: collective=p2p
 */
#include "check.h"

#define WORLD MPI_COMM_WORLD
#define LONG 100000

static int in[2 * LONG];
static int out[2 * LONG];

static void test_arguments(void)
{
    int counts[] = {1, -2};
    int ones[] = {1, 1};
    int places[] = {0, 4};
    MPI_Datatype types[] = {MPI_INT, MPI_DATATYPE_NULL};
    MPI_Op sum = MPI_SUM;

    CHECK_FAILS(MPI_Bcast(in, 1, MPI_INT, 2, WORLD), MPI_ERR_ROOT, "root is 2");
    CHECK_FAILS(MPI_Bcast(in, -1, MPI_INT, 0, WORLD), MPI_ERR_COUNT, "count is -1");
    CHECK_FAILS(MPI_Allreduce(in, in, 1, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    CHECK_FAILS(MPI_Alltoall(in, 1, MPI_INT, in, 1, MPI_INT, WORLD), MPI_ERR_BUFFER, "the same");
    CHECK_FAILS(MPI_Allreduce(in, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER,
                "recvbuf is MPI_IN_PLACE");
    CHECK_FAILS(MPI_Reduce(MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM, 1 - rank, WORLD), MPI_ERR_BUFFER,
                "sendbuf is MPI_IN_PLACE");
    CHECK_FAILS(MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_BAND, WORLD), MPI_ERR_OP,
                "MPI_BAND, which is not defined for MPI_DOUBLE");
    CHECK_FAILS(MPI_Scan(in, out, 1, MPI_INT, MPI_REPLACE, WORLD), MPI_ERR_OP, "one-sided");
    CHECK_FAILS(MPI_Reduce_local(in, out, 1, MPI_INT, MPI_NO_OP), MPI_ERR_OP, "one-sided");
    CHECK_FAILS(MPI_Op_free(&sum), MPI_ERR_OP, "predefined");

    CHECK_FAILS(MPI_Allgatherv(in, 1, MPI_INT, out, counts, places, MPI_INT, WORLD), MPI_ERR_COUNT,
                "recvcounts[1] is -2");
    CHECK_FAILS(MPI_Allgatherv(in, 1, MPI_INT, NULL, ones, places, MPI_INT, WORLD), MPI_ERR_BUFFER,
                "recvbuf is NULL");
    CHECK_FAILS(MPI_Reduce_scatter(in, out, counts, MPI_INT, MPI_SUM, WORLD), MPI_ERR_COUNT,
                "recvcounts[1] is -2");
    CHECK_FAILS(MPI_Reduce_scatter_block_c(in, out, INT64_MAX / 2 + 1, MPI_BYTE, MPI_BOR, WORLD),
                MPI_ERR_COUNT, "too much");
    CHECK_FAILS(MPI_Alltoallw(in, ones, places, types, out, ones, places, types, WORLD),
                MPI_ERR_TYPE, "sendtypes[1] is MPI_DATATYPE_NULL");
}

static void expect_truncation_on(int victim, int code)
{
    if (rank == victim)
        CHECK_FAILS(code, MPI_ERR_TRUNCATE, "disagree on the amount of data");
    else
        CHECK_EQUAL(code, MPI_SUCCESS);
}

/* Rank 0 has more than rank 1 expects. Nothing may be written beyond what it does expect. */
static void test_mismatch(int more, int less)
{
    int count = rank == 0 ? more : less;
    MPI_Request request;

    out[less] = out[2 * less] = 1;
    expect_truncation_on(1, MPI_Bcast(rank ? out : in, count, MPI_INT, 0, WORLD));
    expect_truncation_on(1, MPI_Scatter(in, more, MPI_INT, out, count, MPI_INT, 0, WORLD));
    expect_truncation_on(1, MPI_Reduce(in, out, count, MPI_INT, MPI_SUM, 1, WORLD));

    MPI_Ibcast(rank ? out : in, count, MPI_INT, 0, WORLD, &request);
    expect_truncation_on(1, MPI_Wait(&request, MPI_STATUS_IGNORE));
    CHECK(rank == 0 || out[less] == 1);

    expect_truncation_on(1, MPI_Gather(in, count, MPI_INT, out, less, MPI_INT, 1, WORLD));
    CHECK(rank == 0 || out[2 * less] == 1);

    /* The communicator still works. */
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK_EQUAL(count, more + less);
}

static void test_requests_must_be_awaited(void)
{
    MPI_Request request;

    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Ibarrier(WORLD, &request);

    if (rank == 0) {
        CHECK(MPI_Cancel(&request) != MPI_SUCCESS);
        CHECK(MPI_Request_free(&request) != MPI_SUCCESS);
        MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
    }
    CHECK_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
}

int main(void)
{
    start_test();
    return_errors();

    test_arguments();
    test_mismatch(2, 1);
    test_mismatch(500, 1);
    test_mismatch(LONG, 1);
    test_mismatch(LONG, LONG / 2);
    test_requests_must_be_awaited();

    MPI_Finalize();
}

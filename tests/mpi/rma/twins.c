/* The large-count forms of the one-sided calls.
 * ranks: 2
 */
#include "check.h"

#define ORIGIN(value) &(int){value}, 1, MPI_INT
#define RESULT &found, 1, MPI_INT
#define TARGET (rank + 1) % size, 0, 1, MPI_INT

static MPI_Request request = MPI_REQUEST_NULL;

static void settle(MPI_Win win)
{
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_flush_all(win);
}

static void test_operations(MPI_Win win)
{
    int found;

    MPI_Win_lock_all(0, win);
    MPI_Put_c(ORIGIN(1), TARGET, win);
    settle(win);
    MPI_Accumulate_c(ORIGIN(2), TARGET, MPI_SUM, win);
    MPI_Get_accumulate_c(ORIGIN(4), RESULT, TARGET, MPI_SUM, win);
    settle(win);
    CHECK_EQUAL(found, 3);
    MPI_Get_c(RESULT, TARGET, win);
    settle(win);
    CHECK_EQUAL(found, 7);

    MPI_Rput_c(ORIGIN(10), TARGET, win, &request);
    settle(win);
    MPI_Raccumulate_c(ORIGIN(20), TARGET, MPI_SUM, win, &request);
    settle(win);
    MPI_Rget_accumulate_c(ORIGIN(40), RESULT, TARGET, MPI_SUM, win, &request);
    settle(win);
    CHECK_EQUAL(found, 30);
    MPI_Rget_c(RESULT, TARGET, win, &request);
    settle(win);
    CHECK_EQUAL(found, 70);

    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

int main(void)
{
    MPI_Aint bytes;
    MPI_Aint unit;
    MPI_Win win;
    int *queried;
    int *base;
    int word;

    start_test();
    MPI_Win_create_c(&word, sizeof word, sizeof word, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    test_operations(win);
    CHECK_EQUAL(word, 70);

    MPI_Win_allocate_c(sizeof word, sizeof word, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    test_operations(win);

    MPI_Win_allocate_shared_c(24, 1LL << 33, MPI_INFO_NULL, MPI_COMM_SELF, &base, &win);
    MPI_Win_shared_query_c(win, 0, &bytes, &unit, &queried);
    CHECK(bytes == 24 && unit == 1LL << 33 && queried == base);
    MPI_Win_free(&win);
    return MPI_Finalize();
}

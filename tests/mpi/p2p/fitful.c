/* A long message arrives whole though its sender keeps leaving MPI, so that part of it is streamed
 * and part fetched. The sender overwrites its buffer as soon as it may.
 * ranks: 2
 */
#include "check.h"

#include <unistd.h>

#define MOST (1 << 20)

static int numbers[MOST + 1];

static void send_fitfully(int count, int turn)
{
    MPI_Request request;

    fill_pattern(numbers, (size_t)count * sizeof(int), (uint64_t)turn);
    MPI_Isend(numbers, count, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    for (int is_done = false, tests = 1; !is_done; tests++) {
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
        if (tests % (1 + turn) == 0)
            usleep(1);
    }
    memset(numbers, 0, sizeof numbers);
}

static void receive(int count, int turn)
{
    MPI_Status status;
    int received;

    numbers[count] = -1;
    MPI_Recv(numbers, MOST, MPI_INT, 0, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &received);

    CHECK_EQUAL(received, count);
    CHECK_EQUAL(numbers[count], -1);
    CHECK(has_pattern(numbers, (size_t)count * sizeof(int), (uint64_t)turn));
}

int main(void)
{
    start_test();
    for (int turn = 0; turn < 16; turn++)
        (rank == 0 ? send_fitfully : receive)(MOST - turn * 60013, turn);
    return MPI_Finalize();
}

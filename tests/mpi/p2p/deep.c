/* Queues far deeper than any search by walking could get through, matched in the worst order.
 * ranks: 2
 */
#include "check.h"

enum {
    DEPTH = 200000
};

static int values[DEPTH];
static MPI_Request requests[DEPTH];

static void send_backwards(void)
{
    for (int tag = DEPTH - 1; tag >= 0; tag--) {
        values[tag] = 3 * tag;
        MPI_Isend(&values[tag], 1, MPI_INT, 1, tag, MPI_COMM_WORLD, &requests[tag]);
    }
}

static void post_forwards(void)
{
    for (int tag = 0; tag < DEPTH; tag++) {
        values[tag] = -1;
        MPI_Irecv(&values[tag], 1, MPI_INT, tag % 2 ? 0 : MPI_ANY_SOURCE, tag, MPI_COMM_WORLD,
                  &requests[tag]);
    }
}

int main(void)
{
    start_test();

    for (int first = 0; first < 2; first++) {
        if (rank != first)
            MPI_Recv(NULL, 0, MPI_INT, first, DEPTH, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        (rank == 0 ? send_backwards : post_forwards)();
        if (rank == first)
            MPI_Send(NULL, 0, MPI_INT, 1 - first, DEPTH, MPI_COMM_WORLD);

        MPI_Waitall(DEPTH, requests, MPI_STATUSES_IGNORE);
        for (int tag = 0; tag < DEPTH; tag++)
            CHECK_EQUAL(values[tag], 3 * tag);
    }
    return MPI_Finalize();
}

/* A datatype stays as it was made while a message uses it.
 *
 * ranks: 1 2
 */
#include "check.h"

#define LENGTH 100000

static void test_resized_blocks_overlap(void)
{
    const int sent[] = {0, 1, 2, 3, 4};
    const int expected[] = {0, 1, 2, 3, 1, 2, 3, 4};
    int received[8];
    MPI_Datatype block;
    MPI_Datatype resized;

    MPI_Type_contiguous(4, MPI_INT, &block);
    MPI_Type_create_resized(block, 0, sizeof(int), &resized);
    MPI_Type_commit(&resized);

    MPI_Sendrecv(sent, 2, resized, size - 1 - rank, 0, received, 8, MPI_INT, size - 1 - rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(memcmp(received, expected, sizeof expected) == 0);

    MPI_Type_free(&block);
    MPI_Type_free(&resized);
}

static MPI_Datatype every(int stride)
{
    MPI_Datatype type;

    MPI_Type_vector(LENGTH, 1, stride, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

static void test_freed_while_in_use(void)
{
    static int sent[2 * LENGTH];
    static int received[3 * LENGTH];
    MPI_Datatype types[] = {every(3), every(2)};
    MPI_Request requests[2];

    for (int i = 0; i < 2 * LENGTH; i++)
        sent[i] = i;

    MPI_Irecv(received, 1, types[0], size - 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(sent, 1, types[1], size - 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Type_free(&types[i]);
        CHECK(types[i] == MPI_DATATYPE_NULL);

        /* This would take the memory of a type that had really gone. */
        types[i] = every(1);
    }

    MPI_Start(&requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 3 * LENGTH; i++)
        CHECK_EQUAL(received[i], i % 3 ? 0 : i / 3 * 2);

    MPI_Request_free(&requests[1]);
    MPI_Type_free(&types[0]);
    MPI_Type_free(&types[1]);
}

int main(void)
{
    start_test();
    test_resized_blocks_overlap();
    test_freed_while_in_use();
    MPI_Finalize();
}

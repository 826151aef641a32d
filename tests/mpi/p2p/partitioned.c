/* Partitioned messages: the two ends may cut them differently, partitions go in any order and
 * arrive one by one, and requests pair up in the order of their creation.
 * ranks: 1 2
 * settings: engine.credit=0
 */
#include "check.h"

#define WORLD MPI_COMM_WORLD

/* A type with a gap, which a sender's partition cannot be received into in one run. */
struct pair {
    double value;
    int index;
};

enum {
    ELEMENTS = 60000
};

static struct pair out[ELEMENTS];
static struct pair in[ELEMENTS];
static int peer;

static void wait_for_partition(MPI_Request request, int partition)
{
    for (int arrived = false; !arrived;)
        MPI_Parrived(request, partition, &arrived);
}

static void three_into(int partitions, MPI_Datatype type, int per_pair)
{
    int total = ELEMENTS * per_pair;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int count;

    MPI_Precv_init(in, partitions, total / partitions, type, peer, 7, WORLD, MPI_INFO_NULL,
                   &requests[0]);
    MPI_Psend_init(out, 3, total / 3, type, peer, 7, WORLD, MPI_INFO_NULL, &requests[1]);

    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < ELEMENTS; i++)
            out[i] = (struct pair){round, i};
        MPI_Startall(2, requests);

        MPI_Pready(2, requests[1]);
        CHECK_FAILS(MPI_Pready(2, requests[1]), MPI_ERR_ARG, "ready already");
        CHECK_FAILS(MPI_Pready(3, requests[1]), MPI_ERR_ARG, "partition is 3");
        CHECK_FAILS(MPI_Pready_range(0, 9, requests[1]), MPI_ERR_ARG, "partition_high is 9");
        CHECK_FAILS(MPI_Pready_range(1, 0, requests[1]), MPI_ERR_ARG, "partition_high is 0");
        wait_for_partition(requests[0], partitions - 1);
        CHECK(in[ELEMENTS - 1].value == round);
        MPI_Parrived(requests[0], 0, &count);
        CHECK(!count);
        MPI_Barrier(WORLD);

        if (round % 2)
            MPI_Pready_range(0, 1, requests[1]);
        else
            MPI_Pready_list(2, (int[]){1, 0}, requests[1]);
        MPI_Waitall(2, requests, statuses);

        MPI_Get_count(&statuses[0], type, &count);
        CHECK(count == total && statuses[0].MPI_SOURCE == peer && statuses[0].MPI_TAG == 7);
        for (int i = 0; i < ELEMENTS; i++)
            CHECK(in[i].value == round && in[i].index == i);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void pairing_follows_creation(void)
{
    int sent[3] = {10, 11, 12};
    int received[3] = {0};
    MPI_Request sends[3];
    MPI_Request receives[3];

    for (int i = 0; i < 3; i++)
        MPI_Precv_init(&received[i], 1, 1, MPI_INT, peer, 0, WORLD, MPI_INFO_NULL, &receives[i]);
    MPI_Request_free(&receives[0]);
    MPI_Start(&receives[2]);
    MPI_Start(&receives[1]);

    for (int i = 0; i < 3; i++)
        MPI_Psend_init(&sent[i], 1, 1, MPI_INT, peer, 0, WORLD, MPI_INFO_NULL, &sends[i]);
    MPI_Request_free(&sends[0]);
    for (int i = 1; i < 3; i++) {
        MPI_Start(&sends[i]);
        MPI_Pready(0, sends[i]);
    }

    MPI_Waitall(3, receives, MPI_STATUSES_IGNORE);
    MPI_Waitall(3, sends, MPI_STATUSES_IGNORE);
    CHECK(received[0] == 0 && received[1] == 11 && received[2] == 12);
    for (int i = 1; i < 3; i++) {
        MPI_Request_free(&sends[i]);
        MPI_Request_free(&receives[i]);
    }
}

/* The receiver has all as one element, within which the sender's partitions end. */
static void into_one_element(void)
{
    MPI_Request requests[2];
    MPI_Datatype all;

    MPI_Type_contiguous(ELEMENTS, MPI_DOUBLE_INT, &all);
    MPI_Type_commit(&all);
    memset(in, 0, sizeof in);
    MPI_Precv_init(in, 1, 1, all, peer, 8, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init(out, 3, ELEMENTS / 3, MPI_DOUBLE_INT, peer, 8, WORLD, MPI_INFO_NULL,
                   &requests[1]);
    MPI_Type_free(&all);

    MPI_Startall(2, requests);
    MPI_Pready_range(0, 2, requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < ELEMENTS; i++)
        CHECK(in[i].value == out[i].value && in[i].index == i);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

int main(void)
{
    start_test();
    return_errors();
    peer = size - 1 - rank;

    three_into(3, MPI_BYTE, sizeof(struct pair));
    three_into(1000, MPI_BYTE, sizeof(struct pair));
    three_into(4, MPI_DOUBLE_INT, 1);
    into_one_element();
    pairing_follows_creation();
    return MPI_Finalize();
}

/* The send modes, the Sendrecv family, matched probes, and MPI_PROC_NULL in all of them.
 * ranks: 1 2 3
 */
#include "check.h"

#define WORLD MPI_COMM_WORLD

enum {
    LONG = 200000
};

static int next;
static int previous;
static char bytes[LONG];

static void check_from_nobody(const MPI_Status *status)
{
    int count;

    MPI_Get_count(status, MPI_INT, &count);
    CHECK_EQUAL(count, 0);
    CHECK_EQUAL(status->MPI_SOURCE, MPI_PROC_NULL);
    CHECK_EQUAL(status->MPI_TAG, MPI_ANY_TAG);
}

static void synchronous_waits_for_its_receive(void)
{
    MPI_Request request;
    int value;
    int done;

    MPI_Issend(&rank, 1, MPI_INT, next, 0, WORLD, &request);
    MPI_Probe(previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    CHECK(!done);

    MPI_Barrier(WORLD);
    MPI_Recv(&value, 1, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(value, previous);
}

static void sends_to_posted_receives(void)
{
    MPI_Request requests[6];
    int values[4];

    for (int i = 0; i < 4; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, previous, i, WORLD, &requests[i]);
    MPI_Barrier(WORLD);

    MPI_Rsend(&rank, 1, MPI_INT, next, 0, WORLD);
    MPI_Ssend(&rank, 1, MPI_INT, next, 1, WORLD);
    MPI_Irsend(&rank, 1, MPI_INT, next, 2, WORLD, &requests[4]);
    MPI_Rsend_init(&rank, 1, MPI_INT, next, 3, WORLD, &requests[5]);
    MPI_Start(&requests[5]);
    MPI_Waitall(6, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[5]);

    for (int i = 0; i < 4; i++)
        CHECK_EQUAL(values[i], previous);
}

static void exchanges(void)
{
    MPI_Request request;
    MPI_Status status;
    int value;

    fill_pattern(bytes, LONG, (uint64_t)rank);
    MPI_Sendrecv_replace(bytes, LONG, MPI_BYTE, next, 1, previous, MPI_ANY_TAG, WORLD, &status);
    CHECK(has_pattern(bytes, LONG, (uint64_t)previous) && status.MPI_TAG == 1);

    MPI_Isendrecv_replace(bytes, LONG, MPI_BYTE, previous, 2, next, 2, WORLD, &request);
    MPI_Wait(&request, &status);
    CHECK(has_pattern(bytes, LONG, (uint64_t)rank) && status.MPI_SOURCE == next);

    MPI_Isendrecv(&rank, 1, MPI_INT, next, 3, &value, 1, MPI_INT, previous, 3, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(value, previous);
}

static void matched_probes(void)
{
    MPI_Request requests[3];
    MPI_Message first;
    MPI_Message second;
    int found = false;
    int value;

    fill_pattern(bytes, LONG / 2, (uint64_t)rank);
    MPI_Isend(bytes, LONG / 2, MPI_BYTE, next, 4, WORLD, &requests[0]);
    MPI_Isend(&rank, 1, MPI_INT, next, 4, WORLD, &requests[1]);

    MPI_Mprobe(previous, 4, WORLD, &first, MPI_STATUS_IGNORE);
    while (!found)
        MPI_Improbe(MPI_ANY_SOURCE, 4, WORLD, &found, &second, MPI_STATUS_IGNORE);
    MPI_Iprobe(previous, 4, WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(!found);

    MPI_Mrecv(&value, 1, MPI_INT, &second, MPI_STATUS_IGNORE);
    MPI_Imrecv(bytes + LONG / 2, LONG / 2, MPI_BYTE, &first, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    CHECK(first == MPI_MESSAGE_NULL && second == MPI_MESSAGE_NULL);
    CHECK(value == previous && has_pattern(bytes + LONG / 2, LONG / 2, (uint64_t)previous));
}

static void null_process(void)
{
    MPI_Request request;
    MPI_Message message;
    MPI_Status status;

    CHECK_EQUAL(MPI_Send(bytes, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Bsend(bytes, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD), MPI_SUCCESS);
    MPI_Sendrecv_replace(bytes, 1, MPI_BYTE, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, WORLD, &status);
    check_from_nobody(&status);

    MPI_Irecv(bytes, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    check_from_nobody(&status);

    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, &status);
    CHECK(message == MPI_MESSAGE_NO_PROC);
    check_from_nobody(&status);
    MPI_Mrecv(bytes, 1, MPI_BYTE, &message, &status);
    CHECK(message == MPI_MESSAGE_NULL);
    check_from_nobody(&status);
}

int main(void)
{
    start_test();
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;

    synchronous_waits_for_its_receive();
    sends_to_posted_receives();
    exchanges();
    matched_probes();
    null_process();
    return MPI_Finalize();
}

/* A wrong argument gives the standard's class, and a message that names rank, function, argument
 * and value.
 * ranks: 2
 */
#include "check.h"

#define WORLD MPI_COMM_WORLD

static int value;

static void plain_arguments(void)
{
    char expected[96];

    snprintf(expected, sizeof expected,
             "rank %d: MPI_Send: dest is 7, but MPI_COMM_WORLD has 2 ranks", rank);
    CHECK_FAILS(MPI_Send(&value, 1, MPI_INT, 7, 0, WORLD), MPI_ERR_RANK, expected);
    CHECK_FAILS(MPI_Send(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD), MPI_ERR_RANK, "dest is -1");
    CHECK_FAILS(MPI_Send(&value, -5, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT, "count is -5");
    CHECK_FAILS(MPI_Send(&value, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD), MPI_ERR_TAG, "tag is -2");
    CHECK_FAILS(MPI_Send(NULL, 3, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER, "buf is NULL");
    CHECK_FAILS(MPI_Send(MPI_IN_PLACE, 3, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    CHECK_FAILS(MPI_Send_c(&value, INT64_MAX / 2, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT,
                "MPI_Send_c: buf would hold");
    CHECK_FAILS(MPI_Probe(-9, 0, WORLD, MPI_STATUS_IGNORE), MPI_ERR_RANK, "source is -9");
    CHECK_FAILS(MPI_Irecv(&value, 1, MPI_INT, 0, 0, WORLD, NULL), MPI_ERR_ARG, "request is NULL");
    CHECK_FAILS(MPI_Get_count(MPI_STATUS_IGNORE, MPI_INT, &value), MPI_ERR_ARG, "status is NULL");
    CHECK_FAILS(MPI_Alloc_mem(INTPTR_MAX, MPI_INFO_NULL, &(void *){NULL}), MPI_ERR_NO_MEM,
                "size is 9223372036854775807");
}

static void handles(void)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    MPI_Comm comm;

    CHECK_FAILS(MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, WORLD), MPI_ERR_TYPE,
                "datatype is MPI_DATATYPE_NULL");
    CHECK_EQUAL(MPI_Send(NULL, 0, MPI_DATATYPE_NULL, MPI_PROC_NULL, 0, WORLD), MPI_SUCCESS);
    CHECK_FAILS(MPI_Send(&value, 1, MPI_INT, 0, 0, (MPI_Comm)&value), MPI_ERR_COMM,
                "not the handle of any communicator");

    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm stale = comm;
    MPI_Comm_free(&comm);
    MPI_Comm_dup(WORLD, &comm);
    CHECK_FAILS(MPI_Send(&value, 1, MPI_INT, 0, 0, stale), MPI_ERR_COMM, "has been freed");
    MPI_Comm_free(&comm);

    MPI_Isend(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    CHECK_FAILS(MPI_Start(&requests[0]), MPI_ERR_REQUEST, "is not persistent");
    requests[1] = requests[0];
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    CHECK_FAILS(MPI_Wait(&requests[1], MPI_STATUS_IGNORE), MPI_ERR_REQUEST, "completed or freed");
    CHECK_FAILS(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE), MPI_ERR_REQUEST,
                "array_of_requests[1]");
    CHECK_FAILS(MPI_Cancel(&requests[0]), MPI_ERR_REQUEST, "request is MPI_REQUEST_NULL");

    /* Another request has taken its place, or it is still under way. */
    MPI_Isend(&value, 1, MPI_INT, rank, 9, WORLD, &requests[0]);
    CHECK_FAILS(MPI_Wait(&requests[1], MPI_STATUS_IGNORE), MPI_ERR_REQUEST, "completed or freed");
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Issend(&rank, 1, MPI_INT, rank, 9, WORLD, &requests[0]);
    requests[1] = requests[0];
    MPI_Request_free(&requests[0]);
    CHECK_FAILS(MPI_Cancel(&requests[1]), MPI_ERR_REQUEST, "completed or freed");
    for (int i = 0; i < 2; i++)
        MPI_Recv(&value, 1, MPI_INT, rank, 9, WORLD, MPI_STATUS_IGNORE);
}

/* It is raised on the receive's communicator, even once that has been freed. */
static void truncation(void)
{
    int pair[2] = {0};
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Comm comm;

    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    MPI_Isend(pair, 2, MPI_INT, 1 - rank, 3, comm, &requests[0]);
    MPI_Irecv(&value, 1, MPI_INT, 1 - rank, 3, comm, &requests[1]);
    MPI_Comm_free(&comm);

    CHECK_FAILS(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS,
                "with tag 3 has 8 bytes, but count and datatype give room for 4");
    CHECK_EQUAL(statuses[0].MPI_ERROR, MPI_SUCCESS);
    CHECK_EQUAL(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
    CHECK(requests[0] == MPI_REQUEST_NULL && requests[1] == MPI_REQUEST_NULL);
}

static void mismatched_types(void)
{
    int numbers[3];
    MPI_Datatype spaced;

    MPI_Type_vector(2, 1, 2, MPI_INT, &spaced);
    MPI_Type_commit(&spaced);

    CHECK_FAILS(MPI_Sendrecv("hello", 5, MPI_CHAR, 1 - rank, 4, numbers, 1, spaced, 1 - rank, 4,
                             WORLD, MPI_STATUS_IGNORE),
                MPI_ERR_TYPE, "5 bytes, which end inside a basic element");
    CHECK_EQUAL(MPI_Sendrecv(&rank, 1, MPI_INT, 1 - rank, 4, numbers, 1, spaced, 1 - rank, 4, WORLD,
                             MPI_STATUS_IGNORE),
                MPI_SUCCESS);
    CHECK_EQUAL(numbers[0], 1 - rank);
    MPI_Type_free(&spaced);
}

int main(void)
{
    start_test();
    return_errors();

    mismatched_types();
    plain_arguments();
    handles();
    truncation();
    return MPI_Finalize();
}

/* The wait, test and get_status families, on generalized requests that finish when told to.
 * ranks: 1
 */
#include "check.h"

struct job {
    int tag;
    int error;
    int frees;
    int cancels;
};

static int query(void *state, MPI_Status *status)
{
    const struct job *job = state;

    MPI_Status_set_tag(status, job->tag);
    MPI_Status_set_source(status, 0);
    MPI_Status_set_cancelled(status, job->cancels > 0);
    return job->error;
}

static int release(void *state)
{
    ((struct job *)state)->frees++;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
    ((struct job *)state)->cancels += !complete;
    return MPI_SUCCESS;
}

static struct job jobs[3];
static MPI_Request requests[4]; /* the last is an inactive persistent one */
static MPI_Status statuses[4];
static int indices[4];
static int flag;
static int count;

static void begin(void)
{
    for (int i = 0; i < 3; i++) {
        jobs[i] = (struct job){.tag = 10 + i};
        MPI_Grequest_start(query, release, cancel, &jobs[i], &requests[i]);
    }
}

static void nothing_is_done(void)
{
    MPI_Test(&requests[0], &flag, statuses);
    CHECK(!flag);
    MPI_Testany(4, requests, &count, &flag, statuses);
    CHECK(!flag && count == MPI_UNDEFINED);
    MPI_Testsome(4, requests, &count, indices, statuses);
    CHECK_EQUAL(count, 0);
}

static void looking_changes_nothing(void)
{
    MPI_Grequest_complete(requests[1]);

    MPI_Request_get_status(requests[1], &flag, statuses);
    CHECK(flag && statuses[0].MPI_TAG == 11);
    MPI_Request_get_status_any(4, requests, &count, &flag, statuses);
    CHECK(flag && count == 1);
    MPI_Request_get_status_some(4, requests, &count, indices, statuses);
    CHECK(count == 1 && indices[0] == 1);
    MPI_Request_get_status_all(4, requests, &flag, statuses);
    CHECK(!flag);
    MPI_Testall(4, requests, &flag, statuses);
    CHECK(!flag && requests[1] != MPI_REQUEST_NULL && jobs[1].frees == 0);
}

static void completing(void)
{
    MPI_Waitany(4, requests, &count, statuses);
    CHECK(count == 1 && requests[1] == MPI_REQUEST_NULL && jobs[1].frees == 1);

    MPI_Cancel(&requests[2]);
    MPI_Grequest_complete(requests[2]);
    MPI_Grequest_complete(requests[0]);
    MPI_Status_set_error(&statuses[0], 12345);
    MPI_Waitsome(4, requests, &count, indices, statuses);
    CHECK(count == 2 && indices[0] == 0 && indices[1] == 2);

    MPI_Status_get_error(&statuses[0], &count);
    CHECK_EQUAL(count, 12345);
    MPI_Status_get_tag(&statuses[1], &count);
    MPI_Test_cancelled(&statuses[1], &flag);
    CHECK(count == 12 && flag);
}

static void nothing_is_active(void)
{
    MPI_Testany(4, requests, &count, &flag, statuses);
    CHECK(flag && count == MPI_UNDEFINED && statuses[0].MPI_TAG == MPI_ANY_TAG);
    MPI_Waitsome(4, requests, &count, indices, statuses);
    CHECK_EQUAL(count, MPI_UNDEFINED);

    MPI_Waitall(4, requests, statuses);
    MPI_Status_get_source(&statuses[3], &count);
    CHECK(count == MPI_ANY_SOURCE && requests[3] != MPI_REQUEST_NULL);
}

static void failing_and_freeing(void)
{
    MPI_Request freed = requests[2];

    MPI_Request_free(&requests[2]);
    CHECK_EQUAL(jobs[2].frees, 0);
    MPI_Grequest_complete(freed);
    CHECK_EQUAL(jobs[2].frees, 1);

    jobs[1].error = MPI_ERR_IO;
    MPI_Grequest_complete(requests[0]);
    MPI_Grequest_complete(requests[1]);
    CHECK_FAILS(MPI_Testall(4, requests, &flag, statuses), MPI_ERR_IN_STATUS, "query_fn");
    for (int i = 0; i < 4; i++)
        CHECK_EQUAL(statuses[i].MPI_ERROR, i == 1 ? MPI_ERR_IO : MPI_SUCCESS);
}

int main(void)
{
    start_test();
    return_errors();
    MPI_Recv_init(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[3]);
    CHECK(MPI_Request_fromint(MPI_Request_toint(requests[3])) == requests[3]);

    begin();
    nothing_is_done();
    looking_changes_nothing();
    completing();
    nothing_is_active();

    begin();
    failing_and_freeing();

    MPI_Request_free(&requests[3]);
    return MPI_Finalize();
}

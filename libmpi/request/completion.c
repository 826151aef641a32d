/* The wait, test and get_status families: one or any, all, or some of a list of requests. */
#include "engine/progress.h"
#include "error/error.h"
#include "procedures.h"
#include "request/request.h"
#include "request/status.h"

enum manner {
    WAIT,
    TEST,
    PEEK, /* like TEST, but the requests stay as they are */
};

struct list {
    MPI_Request *handles;
    int count;
    enum manner manner;
};

/* The statuses of a call that completes several requests. */
struct outcomes {
    MPI_Status *statuses;
    int count;
    bool failed;
};

static struct request *active_request(MPI_Request handle)
{
    struct request *request = request_find(handle);

    return likely(request && request->active) ? request : NULL;
}

static bool is_valid(MPI_Request handle)
{
    return request_find(handle) || handle == MPI_REQUEST_NULL;
}

static int report_nothing(MPI_Status *status)
{
    status_set_empty(status, false);
    if (status != MPI_STATUS_IGNORE)
        status->MPI_ERROR = MPI_SUCCESS;
    return MPI_SUCCESS;
}

static int report(struct request *request, MPI_Status *status)
{
    if (!request->class->report) {
        status_set_empty(status, request->completion.cancelled);
        return MPI_SUCCESS;
    }

    int code = request->class->report(request, status);
    if (unlikely(code))
        error_blame(request->owner);
    return code;
}

/* Reports on a request that is done, and then frees it or makes it inactive. */
static int conclude(struct request *request, MPI_Request *handle, enum manner manner,
                    MPI_Status *status)
{
    if (status == MPI_STATUS_IGNORE && manner != PEEK && request_retire(handle))
        return MPI_SUCCESS;

    int code = report(request, status);
    if (manner == PEEK)
        return code;
    if (request->class->start) {
        request->active = request->completion.flawless = false;
        return code;
    }

    int disposal = request_destroy(request);
    *handle = MPI_REQUEST_NULL;
    return code ? code : disposal;
}

static int complete_one(MPI_Request *handle, enum manner manner, int *flag, MPI_Status *status)
{
    struct request *request = active_request(*handle);

    *flag = true;
    if (!request)
        return is_valid(*handle) ? report_nothing(status) : fail_request("request", *handle);

    if (manner == WAIT || request->completion.done)
        engine_wait(&request->completion);
    else
        engine_poll();

    *flag = request->completion.done;
    return *flag ? conclude(request, handle, manner, status) : MPI_SUCCESS;
}

/* Checks every handle, before anything is changed or awaited. */
static int survey(const struct list *list, int *active, int *done)
{
    *active = *done = 0;
    for (int i = 0; i < list->count; i++) {
        const struct request *request = active_request(list->handles[i]);

        if (request) {
            *active += 1;
            *done += request->completion.done;
        } else if (unlikely(!is_valid(list->handles[i]))) {
            return fail_request_at(i, list->handles[i]);
        }
    }
    return MPI_SUCCESS;
}

/* The index of the first request from `start` on that is done, or the list's length. */
static int next_done(const struct list *list, int start)
{
    for (; start < list->count; start++) {
        const struct request *request = active_request(list->handles[start]);

        if (request && request->completion.done)
            break;
    }
    return start;
}

__attribute__((flatten)) static bool has_one_done(void *list)
{
    return next_done(list, 0) < ((struct list *)list)->count;
}

static void progress_towards_one(struct list *list)
{
    if (list->manner == WAIT)
        engine_wait_until(has_one_done, list);
    else
        engine_poll();
}

static int complete_any(struct list list, int *index, int *flag, MPI_Status *status)
{
    engine_flush();

    int first = next_done(&list, 0);
    *flag = true;
    *index = MPI_UNDEFINED;

    /* Those after the first that is done are not looked at, or a loop of calls would be slow. */
    struct list passed = {list.handles, first, list.manner};
    int active;
    int done;
    int code = survey(&passed, &active, &done);
    if (code)
        return code;

    if (first == list.count) {
        if (active == 0)
            return report_nothing(status);
        progress_towards_one(&list);
        first = next_done(&list, 0);
    }

    *flag = first < list.count;
    if (!*flag)
        return MPI_SUCCESS;

    *index = first;
    return conclude(request_find(list.handles[first]), &list.handles[first], list.manner, status);
}

static MPI_Status *next_status(const struct outcomes *outcomes)
{
    return outcomes->statuses ? &outcomes->statuses[outcomes->count] : MPI_STATUS_IGNORE;
}

/* The standard has MPI_ERROR set only if the call fails, and then in every status. */
COLD static void record_with_failure(struct outcomes *outcomes, int code)
{
    for (int i = 0; outcomes->statuses && !outcomes->failed && i < outcomes->count; i++)
        outcomes->statuses[i].MPI_ERROR = MPI_SUCCESS;
    if (outcomes->statuses)
        next_status(outcomes)->MPI_ERROR = code;
    outcomes->failed = true;
}

static void record(struct outcomes *outcomes, int code)
{
    if (unlikely(code || outcomes->failed))
        record_with_failure(outcomes, code);
    outcomes->count++;
}

/* Gives the first handle that it could not retire. */
OUT_OF_LINE HOT static MPI_Request *retire_run(MPI_Request *handle, const MPI_Request *end)
{
    while (likely(handle < end && request_retire(handle)))
        handle++;
    return handle;
}

static int complete_all(struct list list, int *flag, MPI_Status *statuses)
{
    struct outcomes outcomes = {.statuses = statuses};
    int active;
    int done;
    int code = survey(&list, &active, &done);

    if (!code && list.manner != WAIT && done < active) {
        engine_poll();
        code = survey(&list, &active, &done);
    }

    *flag = list.manner == WAIT || done == active;
    if (code || !*flag)
        return code;

    engine_flush();
    for (MPI_Request *handle = list.handles, *end = handle + list.count; handle < end; handle++) {
        if (!statuses && list.manner != PEEK && (handle = retire_run(handle, end)) == end)
            break;
        record(&outcomes, complete_one(handle, list.manner, &(int){0}, next_status(&outcomes)));
    }
    return outcomes.failed ? MPI_ERR_IN_STATUS : MPI_SUCCESS;
}

static int complete_some(struct list list, int *count, int indices[], MPI_Status *statuses)
{
    struct outcomes outcomes = {.statuses = statuses};
    int active;
    int done;
    int code = survey(&list, &active, &done);

    *count = MPI_UNDEFINED;
    if (code || active == 0)
        return code;

    if (done == 0)
        progress_towards_one(&list);
    else
        engine_flush();

    for (int i = next_done(&list, 0); i < list.count; i = next_done(&list, i + 1)) {
        indices[outcomes.count] = i;
        record(&outcomes, conclude(request_find(list.handles[i]), &list.handles[i], list.manner,
                                   next_status(&outcomes)));
    }

    *count = outcomes.count;
    return outcomes.failed ? MPI_ERR_IN_STATUS : MPI_SUCCESS;
}

int mpi_wait(MPI_Request *request, MPI_Status *status)
{
    return complete_one(request, WAIT, &(int){0}, status);
}

int mpi_test(MPI_Request *request, int *flag, MPI_Status *status)
{
    return complete_one(request, TEST, flag, status);
}

int mpi_request_get_status(struct request *request, int *flag, MPI_Status *status)
{
    MPI_Request handle = request ? request_handle(request) : MPI_REQUEST_NULL;

    return complete_one(&handle, PEEK, flag, status);
}

int mpi_waitany(int count, MPI_Request requests[], int *index, MPI_Status *status)
{
    return complete_any((struct list){requests, count, WAIT}, index, &(int){0}, status);
}

int mpi_testany(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status)
{
    return complete_any((struct list){requests, count, TEST}, index, flag, status);
}

int mpi_request_get_status_any(int count, const MPI_Request requests[], int *index, int *flag,
                               MPI_Status *status)
{
    return complete_any((struct list){(MPI_Request *)requests, count, PEEK}, index, flag, status);
}

int mpi_waitall(int count, MPI_Request requests[], MPI_Status *statuses)
{
    return complete_all((struct list){requests, count, WAIT}, &(int){0}, statuses);
}

int mpi_testall(int count, MPI_Request requests[], int *flag, MPI_Status *statuses)
{
    return complete_all((struct list){requests, count, TEST}, flag, statuses);
}

int mpi_request_get_status_all(int count, const MPI_Request requests[], int *flag,
                               MPI_Status *statuses)
{
    return complete_all((struct list){(MPI_Request *)requests, count, PEEK}, flag, statuses);
}

int mpi_waitsome(int count, MPI_Request requests[], int *outcount, int indices[],
                 MPI_Status *statuses)
{
    return complete_some((struct list){requests, count, WAIT}, outcount, indices, statuses);
}

int mpi_testsome(int count, MPI_Request requests[], int *outcount, int indices[],
                 MPI_Status *statuses)
{
    return complete_some((struct list){requests, count, TEST}, outcount, indices, statuses);
}

int mpi_request_get_status_some(int count, const MPI_Request requests[], int *outcount,
                                int indices[], MPI_Status *statuses)
{
    return complete_some((struct list){(MPI_Request *)requests, count, PEEK}, outcount, indices,
                         statuses);
}

#include "error/error.h"

#include "comm/comm.h"
#include "engine/engine.h"
#include "engine/lock.h"
#include "error/handler.h"
#include "procedures.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A thread's current failure. It is not thread-local data, which is scarce under dlopen. */
struct failure {
    char text[MPI_MAX_ERROR_STRING];
    struct object *blamed;
};

static pthread_key_t failure_key;

/* The message of the latest error of each class, for MPI_Error_string. */
static char latest[MPI_ERR_ABI + 1][MPI_MAX_ERROR_STRING];

__attribute__((constructor)) static void make_failure_key(void)
{
    pthread_key_create(&failure_key, free);
}

static struct failure *current_failure(void)
{
    static struct failure without_memory;
    struct failure *failure = pthread_getspecific(failure_key);

    if (!failure && (failure = calloc(1, sizeof *failure)) &&
        pthread_setspecific(failure_key, failure) != 0) {
        free(failure);
        failure = NULL;
    }
    return failure ? failure : &without_memory;
}

void describe_failure(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(current_failure()->text, MPI_MAX_ERROR_STRING, format, arguments);
    va_end(arguments);
}

void error_blame(void *object)
{
    struct failure *failure = current_failure();

    if (object && !failure->blamed)
        failure->blamed = object_retain(object);
}

PRINTF_LIKE(2) static void say(char message[MPI_MAX_ERROR_STRING], const char *format, ...)
{
    int length = engine_job ? sprintf(message, "rank %d: ", engine_job->rank) : 0;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message + length, (size_t)(MPI_MAX_ERROR_STRING - length), format, arguments);
    va_end(arguments);
}

int error_raise_and_unlock(void *object, const char *function, int code)
{
    struct failure *failure = current_failure();
    struct object *culprit = failure->blamed ? failure->blamed : object;
    char message[MPI_MAX_ERROR_STRING];

    if (!culprit)
        culprit = object_find(&comm_class, MPI_COMM_SELF);

    say(message, "%s: %s", function, failure->text);
    if ((culprit ? culprit->errhandler : errhandler_initial())->ends_job)
        keel_job_abort(code, message);
    if (code > 0 && code <= MPI_ERR_ABI)
        memcpy(latest[code], message, sizeof message);

    object_release(failure->blamed);
    failure->blamed = NULL;
    unlock();
    return code;
}

void fatal(const char *format, ...)
{
    char text[MPI_MAX_ERROR_STRING];
    char message[MPI_MAX_ERROR_STRING];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    say(message, "%s", text);
    keel_job_abort(1, message);
}

int mpi_abort(MPI_Comm comm, int errorcode)
{
    char message[MPI_MAX_ERROR_STRING];

    (void)comm;
    say(message, "MPI_Abort was called with error code %d", errorcode);
    keel_job_abort(errorcode, message);
}

static int check_code(int errorcode)
{
    if (errorcode < 0 || errorcode > MPI_ERR_ABI)
        return fail(MPI_ERR_ARG, "errorcode is %d, which is not an error code", errorcode);
    return MPI_SUCCESS;
}

int mpi_error_class(int errorcode, int *errorclass)
{
    *errorclass = errorcode;
    return check_code(errorcode);
}

int mpi_error_string(int errorcode, char *string, int *resultlen)
{
    int code = check_code(errorcode);

    if (!code)
        *resultlen = snprintf(string, MPI_MAX_ERROR_STRING, "%s", latest[errorcode]);
    return code;
}

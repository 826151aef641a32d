#include "error/error.h"

#include "engine/engine.h"
#include "engine/lock.h"
#include "error/codes.h"
#include "error/handler.h"
#include "procedures.h"

#include <pthread.h>
#include <stdlib.h>

/* A thread's current failure. It is not thread-local data, which is scarce under dlopen. */
struct failure {
    char text[MPI_MAX_ERROR_STRING];
    struct object *blamed;
};

static pthread_key_t failure_key;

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

void describe_failure_on(int rank, int class)
{
    const char *cause = error_class_text(class);

    describe_failure("the call has failed on rank %d: %s", rank, cause ? cause : "its own error");
}

void error_blame(void *object)
{
    struct failure *failure = current_failure();

    if (object && !failure->blamed)
        failure->blamed = object_retain(object);
}

void error_message(char message[MPI_MAX_ERROR_STRING], const char *format, ...)
{
    int length = engine_job ? sprintf(message, "rank %d: ", engine_job->rank) : 0;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message + length, (size_t)(MPI_MAX_ERROR_STRING - length), format, arguments);
    va_end(arguments);
}

/* Gives a reference, or NULL if there is no object at all to raise the failure on. */
static struct object *take_culprit(struct failure *failure, struct object *own)
{
    struct object *culprit = failure->blamed;

    failure->blamed = NULL;
    if (culprit)
        return culprit;

    culprit = own ? own : errhandler_default_object();
    return culprit ? object_retain(culprit) : NULL;
}

int error_raise_and_unlock(void *object, const char *function, int code)
{
    struct failure *failure = current_failure();
    struct object *culprit = take_culprit(failure, object);
    char message[MPI_MAX_ERROR_STRING];

    error_message(message, "%s: %s", function, failure->text);
    error_code_remember(code, message);

    if (!culprit) {
        errhandler_invoke(errhandler_initial(), NULL, code, message);
    } else if (culprit->class == &errhandler_class) {
        struct errhandler *errhandler = (struct errhandler *)culprit;

        errhandler_invoke(errhandler,
                          errhandler->serves ? (void *)errhandler->serves->null_handle : NULL, code,
                          message);
    } else {
        errhandler_invoke(culprit->errhandler, object_handle(culprit), code, message);
    }

    object_release(culprit);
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

    error_message(message, "%s", text);
    keel_job_abort(1, message);
}

int mpi_abort(MPI_Comm comm, int errorcode)
{
    char message[MPI_MAX_ERROR_STRING];

    (void)comm;
    error_message(message, "MPI_Abort was called with error code %d", errorcode);
    keel_job_abort(errorcode, message);
}

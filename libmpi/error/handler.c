#include "error/handler.h"

#include "binding/classes.h"
#include "comm/comm.h"
#include "engine/lock.h"
#include "environment/session.h"
#include "error/codes.h"
#include "procedures.h"

#include <keel/runtime/job.h>

#include <stdlib.h>

static void destroy(struct object *object)
{
    free(object);
}

static struct errhandler predefined[] = {
    {PREDEFINED_OBJECT(&errhandler_class, 321), .ends_job = true},  /* MPI_ERRORS_ARE_FATAL */
    {PREDEFINED_OBJECT(&errhandler_class, 322), .ends_job = true},  /* MPI_ERRORS_ABORT */
    {PREDEFINED_OBJECT(&errhandler_class, 323), .ends_job = false}, /* MPI_ERRORS_RETURN */
};

struct object_class errhandler_class = {
    .predefined = (struct object *[]){NULL, &predefined[0].object, &predefined[1].object,
                                      &predefined[2].object},
    .predefined_count = 4,
    .null_handle = MPI_ERRHANDLER_NULL,
    .noun = "error handler",
    .null_name = "MPI_ERRHANDLER_NULL",
    .error = MPI_ERR_ERRHANDLER,
    .destroy = destroy,
};

static bool self_has_chosen;

/* It is MPI_COMM_SELF. But before MPI-4 it was MPI_COMM_WORLD, whose handler is the only one that
 * programs of that time set. */
struct object *errhandler_default_object(void)
{
    return object_find(&comm_class, self_has_chosen ? MPI_COMM_SELF : MPI_COMM_WORLD);
}

struct errhandler *errhandler_initial(void)
{
    return object_find(&errhandler_class, MPI_ERRORS_ARE_FATAL);
}

int errhandler_new(const struct object_class *serves, any_function *function,
                   struct errhandler **errhandler)
{
    *errhandler = malloc(sizeof **errhandler);
    if (!*errhandler)
        return fail_no_memory();

    **errhandler =
        (struct errhandler){NEW_OBJECT(&errhandler_class), false, serves, function, &c_adapters};
    return MPI_SUCCESS;
}

int errhandler_check(const struct errhandler *errhandler, const struct object_class *class)
{
    if (errhandler->serves && errhandler->serves != class)
        return fail(MPI_ERR_ERRHANDLER, "errhandler was made for a %s, not for a %s",
                    errhandler->serves->noun, class->noun);
    return MPI_SUCCESS;
}

int errhandler_set(void *any, struct errhandler *errhandler)
{
    struct object *object = any;
    int code = errhandler_check(errhandler, object->class);

    if (!code) {
        object_retain(errhandler);
        object_release(object->errhandler);
        object->errhandler = errhandler;
    }
    return code;
}

int errhandler_get(void *object, struct errhandler **errhandler)
{
    *errhandler = object_retain(((struct object *)object)->errhandler);
    return MPI_SUCCESS;
}

void errhandler_invoke(struct errhandler *errhandler, void *handle, int code, const char *message)
{
    if (errhandler->ends_job)
        keel_job_abort(code, message);
    if (!errhandler->function)
        return;

    object_retain(errhandler);
    unlock();
    errhandler->adapters->handle_error(errhandler->function, number_of_class(errhandler->serves),
                                       (native_handle)handle, code);
    lock();
    object_release(errhandler);
}

int errhandler_call(void *object, const char *function, int code)
{
    char message[MPI_MAX_ERROR_STRING];

    error_message(message, "%s: error %d (%s)", function, code, error_code_text(code));
    errhandler_invoke(((struct object *)object)->errhandler, object_handle(object), code, message);
    return MPI_SUCCESS;
}

int mpi_errhandler_free(struct errhandler *errhandler)
{
    (void)errhandler;
    return MPI_SUCCESS;
}

int mpi_comm_create_errhandler(MPI_Comm_errhandler_function *comm_errhandler_fn,
                               struct errhandler **errhandler)
{
    return errhandler_new(&comm_class, (any_function *)comm_errhandler_fn, errhandler);
}

int mpi_comm_set_errhandler(struct comm *comm, struct errhandler *errhandler)
{
    self_has_chosen |= object_handle(comm) == MPI_COMM_SELF;
    return errhandler_set(comm, errhandler);
}

int mpi_comm_get_errhandler(struct comm *comm, struct errhandler **errhandler)
{
    return errhandler_get(comm, errhandler);
}

int mpi_comm_call_errhandler(struct comm *comm, int errorcode)
{
    return errhandler_call(comm, "MPI_Comm_call_errhandler", errorcode);
}

int mpi_session_create_errhandler(MPI_Session_errhandler_function *session_errhandler_fn,
                                  struct errhandler **errhandler)
{
    return errhandler_new(&session_class, (any_function *)session_errhandler_fn, errhandler);
}

int mpi_session_set_errhandler(struct session *session, struct errhandler *errhandler)
{
    return errhandler_set(session, errhandler);
}

int mpi_session_get_errhandler(struct session *session, struct errhandler **errhandler)
{
    return errhandler_get(session, errhandler);
}

int mpi_session_call_errhandler(struct session *session, int errorcode)
{
    return errhandler_call(session, "MPI_Session_call_errhandler", errorcode);
}

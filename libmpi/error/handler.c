#include "error/handler.h"

#include "comm/comm.h"
#include "procedures.h"

static struct errhandler errors_are_fatal = {PREDEFINED_OBJECT(&errhandler_class, 321), true};
static struct errhandler errors_abort = {PREDEFINED_OBJECT(&errhandler_class, 322), true};
static struct errhandler errors_return = {PREDEFINED_OBJECT(&errhandler_class, 323), false};

struct object_class errhandler_class = {
    .predefined = (struct object *[]){NULL, &errors_are_fatal.object, &errors_abort.object,
                                      &errors_return.object},
    .predefined_count = 4,
    .null_handle = MPI_ERRHANDLER_NULL,
    .noun = "error handler",
    .null_name = "MPI_ERRHANDLER_NULL",
    .error = MPI_ERR_ERRHANDLER,
};

struct errhandler *errhandler_initial(void)
{
    return &errors_are_fatal;
}

int mpi_comm_set_errhandler(struct comm *comm, struct errhandler *errhandler)
{
    object_retain(errhandler);
    object_release(comm->object.errhandler);
    comm->object.errhandler = errhandler;
    return MPI_SUCCESS;
}

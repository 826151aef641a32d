#include "environment/world.h"

#include "comm/comm.h"
#include "dynamic/spawn.h"
#include "engine/foreign.h"
#include "environment/instance.h"
#include "error/handler.h"
#include "info/info.h"
#include "procedures.h"
#include "request/request.h"

#include <pthread.h>

enum {
    WORLD_CONTEXT = 0,
    SELF_CONTEXT = TRAFFIC_KINDS
};

static enum {
    BEFORE_INIT,
    RUNNING,
    AFTER_FINALIZE
} stage;
static int thread_level;
static pthread_t main_thread;

const char *world_absence(void)
{
    return stage == BEFORE_INIT ? "MPI_Init has not been called" : "MPI_Finalize has been called";
}

static struct object **place_of(MPI_Comm handle)
{
    return &comm_class.predefined[(uintptr_t)handle - (uintptr_t)MPI_COMM_NULL];
}

static int predefine(MPI_Comm handle, const char *name, uint64_t context, int first, int size)
{
    struct group *group = group_of_range(first, 1, size, NULL);
    struct comm *comm;
    int code = comm_new(context, group, group, errhandler_initial(), &comm);

    object_release(group);
    if (code)
        return code;

    comm->object.handle = (int)(intptr_t)handle;
    snprintf(comm->name, sizeof comm->name, "%s", name);
    *place_of(handle) = &comm->object;
    return MPI_SUCCESS;
}

static void undefine(MPI_Comm handle)
{
    object_release(*place_of(handle));
    *place_of(handle) = NULL;
}

int mpi_init_thread(int *argc, char ***argv, int required, int *provided)
{
    if (stage != BEFORE_INIT)
        return fail(MPI_ERR_OTHER, "MPI_Init has been called already");

    bool has_arguments = argc && argv && *argv;
    int code = instance_join(thread_level_for(required));
    if (!code)
        code = info_describe_environment(has_arguments ? *argc : 0, has_arguments ? *argv : NULL,
                                         thread_level_name(required));
    if (!code)
        code = predefine(MPI_COMM_WORLD, "MPI_COMM_WORLD", WORLD_CONTEXT, 0, engine_job->size);
    if (!code)
        code = predefine(MPI_COMM_SELF, "MPI_COMM_SELF", SELF_CONTEXT, engine_job->rank, 1);
    if (!code)
        code = spawn_meet_parents(object_find(&comm_class, MPI_COMM_WORLD));
    if (code)
        return code;

    stage = RUNNING;
    main_thread = pthread_self();
    *provided = thread_level = thread_level_for(required);
    return MPI_SUCCESS;
}

int mpi_init(int *argc, char ***argv)
{
    return mpi_init_thread(argc, argv, MPI_THREAD_SINGLE, &(int){0});
}

static int check_running(void)
{
    return stage == RUNNING ? MPI_SUCCESS : fail(MPI_ERR_OTHER, "%s", world_absence());
}

/* A persistent barrier, since no collective of a rank that has strayed can pass for one. */
static int await_everybody(struct comm *world)
{
    struct request *barrier;
    int code = mpi_barrier(world, (struct launch){LAUNCH_PERSISTENT, NULL, &barrier});

    if (code)
        return code;

    MPI_Request handle = request_handle(barrier);
    mpi_start(&handle);
    code = mpi_wait(&handle, MPI_STATUS_IGNORE);
    request_destroy(barrier);
    return code;
}

int mpi_finalize(void)
{
    struct comm *world = object_find(&comm_class, MPI_COMM_WORLD);
    int code = check_running();

    /* The standard has MPI_COMM_SELF's delete callbacks run first, while everything still works. */
    if (!code)
        code = comm_retire(object_find(&comm_class, MPI_COMM_SELF));
    if (!code)
        code = comm_retire(world);

    /* Until all are here, a peer may still recall a message from this rank. */
    if (!code)
        code = await_everybody(world);
    if (code)
        return code;

    undefine(MPI_COMM_WORLD);
    undefine(MPI_COMM_SELF);
    instance_leave(!foreigners_exist());
    stage = AFTER_FINALIZE;
    return MPI_SUCCESS;
}

int mpi_initialized(int *flag)
{
    *flag = stage != BEFORE_INIT;
    return MPI_SUCCESS;
}

int mpi_finalized(int *flag)
{
    *flag = stage == AFTER_FINALIZE;
    return MPI_SUCCESS;
}

int mpi_query_thread(int *provided)
{
    *provided = thread_level;
    return check_running();
}

int mpi_is_thread_main(int *flag)
{
    *flag = pthread_equal(main_thread, pthread_self()) != 0;
    return check_running();
}

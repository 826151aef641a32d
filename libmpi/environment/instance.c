#include "environment/instance.h"

#include "coll/coll.h"
#include "dynamic/desk.h"
#include "engine/engine.h"
#include "engine/lock.h"
#include "environment/world.h"
#include "error/error.h"
#include "p2p/buffer.h"
#include "tool/witness.h"

#include <pthread.h>

static const struct {
    int level;
    char name[24];
} levels[] = {
    {MPI_THREAD_SINGLE, "MPI_THREAD_SINGLE"},
    {MPI_THREAD_FUNNELED, "MPI_THREAD_FUNNELED"},
    {MPI_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"},
    {MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"},
};

/* Held across a start or a stop, which release the lock; so it is taken before the lock. */
static pthread_mutex_t transition = PTHREAD_MUTEX_INITIALIZER;
static int users;

static void begin_transition(void)
{
    unlock();
    pthread_mutex_lock(&transition);
    lock();
}

static int start(void)
{
    desk_open();
    keel_job_set_witness(testify);

    int code = engine_start();
    if (!code && (code = coll_start())) {
        engine_stop();

        /* The other ranks count on this one, so the job must end if it exits now. */
        keel_job_set_active(true);
    }
    return code;
}

int instance_join(int thread_level)
{
    begin_transition();
    if (thread_level == MPI_THREAD_MULTIPLE)
        witness_note_threads();

    int code = users == 0 ? start() : MPI_SUCCESS;
    if (!code)
        users++;

    pthread_mutex_unlock(&transition);
    return code;
}

void instance_leave(bool synchronised)
{
    begin_transition();

    if (--users == 0) {
        send_buffer_close(&process_send_buffer);
        if (!synchronised)
            engine_finish_sends();
        engine_stop();
    }
    pthread_mutex_unlock(&transition);
}

bool instance_is_running(void)
{
    return users > 0;
}

int check_instance(void)
{
    return instance_is_running() ? MPI_SUCCESS : fail(MPI_ERR_OTHER, "%s", world_absence());
}

static size_t place_of(int level)
{
    size_t place = 0;

    while (place < LENGTH_OF(levels) - 1 && levels[place].level < level)
        place++;
    return place;
}

const char *thread_level_name(int level)
{
    return levels[place_of(level)].name;
}

int thread_level_for(int required)
{
    return levels[place_of(required)].level;
}

int thread_level_named(const char *name)
{
    for (size_t place = 0; place < LENGTH_OF(levels); place++)
        if (strcmp(levels[place].name, name) == 0)
            return levels[place].level;
    return -1;
}

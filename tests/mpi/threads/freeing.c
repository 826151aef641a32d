/* A call that waits completes normally, though another thread frees its objects meanwhile.
 * ranks: 2
 */
#include "gauge.h"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>

enum {
    COUNT = 50000
};

static int out[2 * COUNT];
static int in[2 * COUNT];
static MPI_Datatype evens;
static MPI_Comm comm;

/* A handler is for the errors that a call finds after its wait. */
static int errors_heard;

static void hear(MPI_Comm *on, int *code, ...) /* NOLINT(readability-non-const-parameter) */
{
    (void)on;
    errors_heard += *code == MPI_ERR_TRUNCATE;
}

static void check_arrival(void)
{
    for (int i = 0; i < 2 * COUNT; i++)
        CHECK_EQUAL(in[i], i % 2 ? 0 : i);
}

static void send_standard(void)
{
    MPI_Send(out, 1, evens, 1 - rank, 0, comm);
}

static void send_synchronous(void)
{
    MPI_Ssend(out, 1, evens, 1 - rank, 0, comm);
}

static void receive(void)
{
    MPI_Recv(in, 1, evens, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
    check_arrival();
}

static void receive_too_little(void)
{
    CHECK_EQUAL(MPI_Recv(in, 1, MPI_INT, 1 - rank, 0, comm, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
    CHECK_EQUAL(errors_heard, 1);
}

static void exchange(void)
{
    MPI_Sendrecv(out, 1, evens, 1 - rank, 0, in, 1, evens, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
    check_arrival();
}

static void free_objects(void)
{
    MPI_Type_free(&(MPI_Datatype){evens});
    MPI_Comm_free(&(MPI_Comm){comm});
}

/* Rank 0 makes the call that waits, and rank 1 answers it once the objects are freed. */
struct scene {
    void (*call)(void);
    void (*answer)(void);
    bool call_sends;
};

static MPI_T_pvar_handle posted;

static void *free_during_call(void *argument)
{
    const struct scene *scene = argument;

    MPI_Barrier(MPI_COMM_WORLD);
    while (!scene->call_sends && reading(posted) == 0)
        sched_yield();

    free_objects();
    MPI_Barrier(MPI_COMM_WORLD);
    return NULL;
}

static void play(struct scene scene, MPI_Errhandler handler)
{
    pthread_t thread;

    memset(in, 0, sizeof in);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Type_vector(COUNT, 1, 2, MPI_INT, &evens);
    MPI_Type_commit(&evens);

    if (rank == 0) {
        CHECK_EQUAL(pthread_create(&thread, NULL, free_during_call, &scene), 0);
        scene.call();
        pthread_join(thread, NULL);
        return;
    }

    if (scene.call_sends)
        MPI_Probe(0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    scene.answer();
    free_objects();
}

int main(void)
{
    MPI_Errhandler handler;

    /* Freed memory is overwritten, so that a use of it shows without a sanitizer too. */
    mallopt(M_PERTURB, 0xa5);
    for (int i = 0; i < 2 * COUNT; i++)
        out[i] = i;

    start_test_with(MPI_THREAD_MULTIPLE);
    MPI_T_init_thread(MPI_THREAD_MULTIPLE, &(int){0});
    MPI_T_pvar_session_create(&session);
    posted = gauge("engine.posted_receives", MPI_T_PVAR_CLASS_LEVEL);
    MPI_Comm_create_errhandler(hear, &handler);

    play((struct scene){send_standard, receive, true}, handler);
    play((struct scene){send_synchronous, receive, true}, handler);
    play((struct scene){exchange, exchange, true}, handler);
    play((struct scene){receive, send_standard, false}, handler);
    play((struct scene){receive_too_little, send_standard, false}, handler);

    MPI_Errhandler_free(&handler);
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
    return MPI_Finalize();
}

/* Makes calls whose counts and sizes the profile must show. Rank 1 computes for longest. */
#include "check.h"

#include <pthread.h>
#include <unistd.h>

#define HOSTILE "</script><img src=x onerror=\"document.title='hit'\">&amp;\\"

static int out[1024];
static int in[1024];

/* 1000 bytes to the next rank, ten times, on a communicator that counts backwards. */
static void ring(MPI_Comm backwards)
{
    int own = size - 1 - rank;
    MPI_Datatype every_other;

    MPI_Type_vector(250, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    for (int round = 0; round < 10; round++)
        MPI_Sendrecv(out, 1, every_other, (own + size - 1) % size, 0, in, 1, every_other,
                     (own + 1) % size, 0, backwards, MPI_STATUS_IGNORE);
    MPI_Type_free(&every_other);
}

/* 16 bytes to the rank opposite, three times. */
static void persist(void)
{
    MPI_Request requests[2];

    MPI_Send_init(out, 4, MPI_INT, (rank + size / 2) % size, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Recv_init(in, 4, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[1]);
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); // NOLINT(clang-analyzer-optin.mpi.*)
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* Each of the others fetches 4 bytes from rank 0. */
static void fetch(void)
{
    MPI_Win win;
    int *base;

    MPI_Win_allocate(sizeof *base, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    MPI_Win_fence(0, win);
    MPI_Get(in, 1, MPI_INT, rank > 0 ? 0 : MPI_PROC_NULL, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
}

static void *probe(void *unused)
{
    for (int round = 0; round < 50; round++)
        MPI_Iprobe(0, 99, MPI_COMM_SELF, &(int){0}, MPI_STATUS_IGNORE);
    return unused;
}

static void work(void)
{
    MPI_Comm backwards;
    pthread_t thread;

    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    MPI_Comm_set_name(backwards, HOSTILE);
    ring(backwards);
    MPI_Comm_free(&backwards);

    persist();
    fetch();
    CHECK(pthread_create(&thread, NULL, probe, NULL) == 0);
    probe(NULL);
    pthread_join(thread, NULL);

    /* What does not count on a rank may be nonsense there. */
    usleep(rank == 1 ? 300000 : 100000 * (unsigned)rank / (unsigned)size);
    MPI_Gather(rank ? out : MPI_IN_PLACE, rank ? 1 : -5, rank ? MPI_INT : MPI_DATATYPE_NULL, in,
               rank ? -5 : 1, rank ? MPI_DATATYPE_NULL : MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Allreduce_c(out, in, 64, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void use_sessions(void)
{
    for (int round = 0; round < 2; round++) {
        MPI_Session session;
        MPI_Group group;
        MPI_Comm comm;

        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Barrier(comm);
        MPI_Comm_free(&comm);
        MPI_Group_free(&group);
        MPI_Session_finalize(&session);
    }
}

static void spawn(const char *program)
{
    MPI_Comm other;

    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(program, (char *[]){"spawns", NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                       &other, MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&other);
}

int main(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], "sessions") == 0) {
        use_sessions();
        return 0;
    }

    start_test_with(MPI_THREAD_MULTIPLE);
    if (count > 1)
        spawn(arguments[0]);
    else
        work();
    MPI_Finalize();
}

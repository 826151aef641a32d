/* Two ranks talk in a session, which rank 0 leaves first. Then, by the argument:
 *   pause  rank 1 stays out of MPI for three seconds, and they talk again;
 *   alone  rank 1 ends, and rank 0 has another session by itself. */
#include "check.h"

#include <unistd.h>

static MPI_Session open_session(void)
{
    MPI_Session session;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    return session;
}

static void talk(MPI_Session session)
{
    MPI_Group group;
    MPI_Comm world;
    int sum;

    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "resting", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &world);
    MPI_Comm_rank(world, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, world);
    CHECK_EQUAL(sum, 1);
    MPI_Comm_free(&world);
    MPI_Group_free(&group);
}

int main(int argc, char **argv)
{
    CHECK_EQUAL(argc, 2);

    bool pauses = strcmp(argv[1], "pause") == 0;
    MPI_Session session = open_session();

    talk(session);
    usleep(rank == 1 ? 200000 : 0);
    MPI_Session_finalize(&session);
    if (rank == 1 && !pauses)
        return 0;

    sleep(rank == 1 ? 3 : 1);
    session = open_session();
    if (pauses)
        talk(session);
    return MPI_Session_finalize(&session);
}

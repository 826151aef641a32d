/* Communicators. Each is used once, since a library may put off its work until then. */
#include "bench.h"

static void use_and_free(const struct run *run, MPI_Comm comm)
{
    int members;

    MPI_Comm_size(comm, &members);
    require(members == size, run, "the communicator has the wrong size");
    if (run->n > 0)
        MPI_Barrier(comm);
    MPI_Comm_free(&comm);
}

static void duplicate(struct run *run)
{
    MPI_Comm comm;

    MPI_Comm_dup(WORLD, &comm);
    use_and_free(run, comm);
}

static void split(struct run *run)
{
    MPI_Comm comm;

    MPI_Comm_split(WORLD, 7, -rank, &comm);
    use_and_free(run, comm);
}

void greet_and_part(MPI_Comm comm)
{
    MPI_Barrier(comm);
    MPI_Comm_disconnect(&comm);
}

static void spawn(struct run *run)
{
    MPI_Comm children;

    MPI_Comm_spawn(program, MPI_ARGV_NULL, run->n, MPI_INFO_NULL, 0, WORLD, &children,
                   MPI_ERRCODES_IGNORE);
    greet_and_part(children);
}

const struct row communicator_rows[] = {
    {"comm-dup", nothing, duplicate, NULL},
    {"comm-split", nothing, split, NULL},
    {"spawn", nothing, spawn, NULL},
    {0},
};

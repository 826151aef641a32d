/* 100,000 communicators live at once, cheaply; and memory, descriptors and mappings stay flat while
 * objects of every kind are made, used and freed.
 * ranks: 1 3
 */
#include "footprint.h"

#define WORLD MPI_COMM_WORLD

enum {
    LIVE = 100000,
    ROUNDS = 1500
};

static MPI_Comm comms[LIVE];

static void ignore(MPI_Comm *comm, int *code, ...) /* NOLINT(readability-non-const-parameter) */
{
    (void)comm, (void)code;
}

static void make_and_free(void)
{
    static int tag;
    MPI_Errhandler errhandler;
    MPI_Session session;
    MPI_Request request;
    MPI_Group group;
    MPI_Info info;
    void *memory;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_errhandler(ignore, &errhandler);
    MPI_Session_get_info(session, &info);

    MPI_Comm_create_from_group(group, "flat", info, errhandler, &comms[0]);
    MPI_Comm_split(comms[0], 0, rank % 2, &comms[1]);
    MPI_Comm_create_group(comms[0], group, tag++, &comms[2]);
    MPI_Cart_create(WORLD, 1, &size, &(int){1}, false, &comms[3]);
    MPI_Comm_idup(comms[3], &comms[4], &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Alloc_mem(100000, MPI_INFO_NULL, &memory);
    MPI_Sendrecv(memory, 8, MPI_BYTE, (rank + 1) % size, 0, (char *)memory + 8, 8, MPI_BYTE,
                 MPI_ANY_SOURCE, 0, comms[4], MPI_STATUS_IGNORE);
    MPI_Free_mem(memory);

    for (int i = 0; i < 5; i++) {
        MPI_Barrier(comms[i]);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Info_free(&info);
    MPI_Errhandler_free(&errhandler);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

/* More blocks than a process may have mappings. */
static void allocate_many(void)
{
    static void *blocks[70000];

    for (int i = 0; i < LENGTH_OF(blocks); i++)
        MPI_Alloc_mem(1 << 16, MPI_INFO_NULL, &blocks[i]);
    free(allocate(1 << 26));
    for (int i = 0; i < LENGTH_OF(blocks); i++)
        MPI_Free_mem(blocks[i]);
}

int main(void)
{
    start_test();
    check_stays_flat(make_and_free, ROUNDS);

    long before = footprint().heap_bytes;
    for (int i = 0; i < LIVE; i++)
        MPI_Comm_dup(WORLD, &comms[i]);
    CHECK(is_sanitized() || footprint().heap_bytes - before < 512L * LIVE);

    for (int i = 0; i < LIVE; i++) {
        if (i % 1000 == 999) {
            int sum;

            MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_SUM, comms[i]);
            CHECK_EQUAL(sum, i * size);
        }
        MPI_Comm_free(&comms[i]);
    }
    if (rank == 1 && !is_sanitized())
        allocate_many();
    return MPI_Finalize();
}

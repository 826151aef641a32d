/* Collectives keep communicators cheap: many can live at once, and freed ones leave nothing.
 *
 * ranks: 3
 */
#include "check.h"

#ifdef __SANITIZE_ADDRESS__
#define IS_MEMORY_TRUE false /* the sanitizer keeps freed blocks, and pads the rest */
#else
#define IS_MEMORY_TRUE true
#endif

static long resident_kilobytes(void)
{
    return kilobytes_in("/proc/self/status", "VmRSS:");
}

static void use(MPI_Comm comm, int calls)
{
    static int words[3000];

    for (int call = 0; call < calls; call++) {
        int count = call % 2 ? LENGTH_OF(words) : 1;

        words[count - 1] = rank == call % size ? call : -1;
        MPI_Bcast(words, count, MPI_INT, call % size, comm);
        CHECK_EQUAL(words[count - 1], call);
    }
}

static void test_flat_memory(void)
{
    long before = 0;

    for (int i = 0; i < 1500; i++) {
        MPI_Comm comm;

        if (i == 500)
            before = resident_kilobytes();
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        use(comm, 20);
        MPI_Comm_free(&comm);
    }
    CHECK(!IS_MEMORY_TRUE || resident_kilobytes() - before < 1500);
}

static void test_many_alive(int count, int calls, long bytes_each)
{
    MPI_Comm *comms = allocate((size_t)count * sizeof *comms);
    long before = resident_kilobytes();

    for (int i = 0; i < count; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        use(comms[i], calls);
        if (i % 100 == 0)
            MPI_Barrier(MPI_COMM_WORLD);
    }
    CHECK(!IS_MEMORY_TRUE || (resident_kilobytes() - before) * 1024 < count * bytes_each);

    for (int i = 0; i < count; i++)
        MPI_Comm_free(&comms[i]);
    free(comms);
}

/* More than get shared memory, with calls queued when that turns out. */
static void test_refusal(void)
{
    enum {
        COMMS = 1100,
        CALLS = 20
    };
    MPI_Comm comms[COMMS];

    for (int i = 0; i < COMMS; i++) {
        MPI_Request requests[CALLS];
        int sums[CALLS];

        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        for (int call = 0; call < CALLS; call++) {
            sums[call] = call;
            MPI_Iallreduce(MPI_IN_PLACE, &sums[call], 1, MPI_INT, MPI_SUM, comms[i],
                           &requests[call]);
        }

        MPI_Waitall(CALLS, requests, MPI_STATUSES_IGNORE);
        for (int call = 0; call < CALLS; call++)
            CHECK_EQUAL(sums[call], call * size);
    }

    for (int i = 0; i < COMMS; i++)
        MPI_Comm_free(&comms[i]);
}

int main(void)
{
    start_test();

    test_flat_memory();
    test_many_alive(100000, 1, 2048);
    test_refusal();

    MPI_Finalize();
}

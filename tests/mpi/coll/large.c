/* Counts and displacements that an int cannot hold.
 *
 * ranks: 2
 * settings: collective=p2p
 */
#include "check.h"

#include <sys/mman.h>
#include <unistd.h>

#define COUNT (((MPI_Count)1 << 31) + 5)

/* The buffer is one window of memory, mapped again and again, and then some bytes of its own. */
#define WINDOW ((size_t)1 << 24)

static unsigned char *map_buffer(void)
{
    int access = PROT_READ | PROT_WRITE;
    int window = memfd_create("window", 0);
    unsigned char *buffer =
        mmap(NULL, COUNT, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    CHECK(buffer != MAP_FAILED && ftruncate(window, WINDOW) == 0);
    for (size_t at = 0; at + WINDOW <= COUNT; at += WINDOW)
        CHECK(mmap(buffer + at, WINDOW, access, MAP_SHARED | MAP_FIXED, window, 0) != MAP_FAILED);
    close(window);
    return buffer;
}

static int calls_of_user;
static MPI_Count elements_of_user;

static void count_elements(void *in, void *inout, int *length, MPI_Datatype *type)
{
    CHECK(in != inout && *length > 0 && *type == MPI_BYTE);
    calls_of_user++;
    elements_of_user += *length;
}

static void count_elements_c(void *in, void *inout, MPI_Count *length, MPI_Datatype *type)
{
    CHECK(in != inout && *length == COUNT && *type == MPI_BYTE);
    calls_of_user++;
}

static void test_user_operations(unsigned char *from, unsigned char *to)
{
    MPI_Op op;

    MPI_Op_create(count_elements, true, &op);
    MPI_Reduce_local_c(from, to, COUNT, MPI_BYTE, op);
    CHECK_EQUAL(elements_of_user, COUNT);
    MPI_Op_free(&op);

    MPI_Op_create_c(count_elements_c, true, &op);
    MPI_Reduce_local_c(from, to, COUNT, MPI_BYTE, op);
    CHECK_EQUAL(calls_of_user, 3);
    MPI_Op_free(&op);
}

int main(void)
{
    start_test();

    unsigned char *from = map_buffer();
    unsigned char *to = map_buffer();

    from[COUNT - 1] = (unsigned char)(rank + 1);
    MPI_Allgatherv_c(from + COUNT - 1, 1, MPI_BYTE, to, (MPI_Count[]){1, 1},
                     (MPI_Aint[]){COUNT - 2, COUNT - 3}, MPI_BYTE, MPI_COMM_WORLD);
    CHECK(to[COUNT - 2] == 1 && to[COUNT - 3] == 2);

    MPI_Bcast_c(from, COUNT, MPI_BYTE, 1, MPI_COMM_WORLD);
    CHECK_EQUAL(from[COUNT - 1], 2);

    test_user_operations(from, to);

    MPI_Finalize();
}

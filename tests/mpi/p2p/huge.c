/* More than 2 GiB in one call.
 * ranks: 2
 */
#include "check.h"

#include <sys/mman.h>

#define BYTES (((MPI_Count)1 << 31) + 8)
#define MARK_EVERY ((1 << 22) + 4099)

int main(void)
{
    MPI_Status status;
    MPI_Count count;
    int small_count;

    /* Untouched pages cost the sender nothing. */
    start_test();
    char *bytes = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(bytes != MAP_FAILED);
    madvise(bytes, BYTES, rank == 0 ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);

    if (rank == 0) {
        for (MPI_Count i = BYTES - 1; i >= 0; i -= MARK_EVERY)
            bytes[i] = (char)(i % 127 + 1);
        MPI_Send_c(bytes, BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv_c(bytes, BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &status);
        for (MPI_Count i = BYTES - 1; i > 0; i -= MARK_EVERY)
            CHECK(bytes[i] == (char)(i % 127 + 1) && bytes[i - 1] == 0);

        MPI_Get_count_c(&status, MPI_BYTE, &count);
        CHECK_EQUAL(count, 2147483656);
        MPI_Get_count(&status, MPI_BYTE, &small_count);
        CHECK_EQUAL(small_count, MPI_UNDEFINED);
        MPI_Get_count(&status, MPI_DOUBLE, &small_count);
        CHECK_EQUAL(small_count, BYTES / 8);
    }
    return MPI_Finalize();
}

/* Prints this rank's share of the job's memory, in kB, once a long all-to-all has filled the rings.
 */
#include "check.h"

#include <sys/mman.h>

#define BLOCK 20000

int main(void)
{
    start_test();

    size_t bytes = (size_t)size * BLOCK;
    char *buffer =
        mmap(NULL, 2 * bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(buffer != MAP_FAILED);
    for (int i = 0; i < 3; i++)
        MPI_Alltoall(buffer, BLOCK, MPI_BYTE, buffer + bytes, BLOCK, MPI_BYTE, MPI_COMM_WORLD);
    munmap(buffer, 2 * bytes);

    MPI_Barrier(MPI_COMM_WORLD);
    printf("%ld\n", kilobytes_in("/proc/self/smaps_rollup", "Pss:"));

    MPI_Finalize();
}

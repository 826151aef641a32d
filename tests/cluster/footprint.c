/* Does an Allreduce, and prints the job's size and the most descriptors that a rank then has. */
#include "check.h"

#include <dirent.h>

static int count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;

    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

int main(void)
{
    int sum, most;

    start_test();
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(sum, size * (size - 1) / 2);

    MPI_Allreduce(&(int){count_descriptors()}, &most, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d %d\n", size, most);
    return MPI_Finalize();
}

/* Prints how often this rank gave up its core during 10,000 barriers. */
#include "check.h"

#include <sys/resource.h>

int main(void)
{
    struct rusage usage;

    start_test();
    for (int i = 0; i < 10000; i++)
        MPI_Barrier(MPI_COMM_WORLD);

    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_nivcsw + usage.ru_nvcsw);
    return MPI_Finalize();
}

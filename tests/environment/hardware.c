/* Binds even ranks to one of two processors and odd ranks to the other, but for the last rank, and
 * prints what each rank learns of the hardware. */
#include "check.h"

#include <sched.h>

static int size_of_split(int split_type, MPI_Info info)
{
    MPI_Comm comm;
    int members = 0;

    MPI_Comm_split_type(MPI_COMM_WORLD, split_type, 0, info, &comm);
    if (comm != MPI_COMM_NULL) {
        MPI_Comm_size(comm, &members);
        MPI_Comm_free(&comm);
    }
    return members;
}

static int size_by(int split_type, const char *resource)
{
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_hw_resource_type", resource);
    int members = size_of_split(split_type, info);
    MPI_Info_free(&info);
    return members;
}

int main(void)
{
    char confined[8] = "";
    char chosen[32] = "none";
    cpu_set_t cpus = {0};
    MPI_Info info;

    start_test();
    CPU_SET(rank % 2, &cpus);
    if (rank == size - 1)
        CPU_SET(1 - rank % 2, &cpus);
    CHECK_EQUAL(sched_setaffinity(0, sizeof cpus, &cpus), 0);

    MPI_Get_hw_resource_info(&info);
    MPI_Info_get(info, "hwloc://Package", sizeof confined - 1, confined, &(int){0});
    int unguided = size_of_split(MPI_COMM_TYPE_HW_UNGUIDED, info);
    MPI_Info_get(info, "mpi_hw_resource_type", sizeof chosen - 1, chosen, &(int){0});
    MPI_Info_free(&info);

    int package = size_by(MPI_COMM_TYPE_HW_GUIDED, "hwloc://Package");
    int numa = size_by(MPI_COMM_TYPE_RESOURCE_GUIDED, "NUMANode");
    int node = size_by(MPI_COMM_TYPE_HW_GUIDED, "mpi_shared_memory");
    int unknown = size_by(MPI_COMM_TYPE_HW_GUIDED, "abacus");
    printf("%d: %s %d %s, %d %d %d %d\n", rank, confined, unguided, chosen, package, numa, node,
           unknown);
    return MPI_Finalize();
}

/* How long a cache line takes between the cores of two ranks, measured without MPI. It is the floor
 * of a latency; and a virtual machine's cores move, which changes it fourfold within seconds. */
#include "bench.h"

#include <stdatomic.h>
#include <sys/mman.h>

#define ROUND_TRIPS 250

static struct {
    _Alignas(4096) atomic_long turn;
} * lines;

void *shared_memory(size_t bytes)
{
    char name[40];

    snprintf(name, sizeof name, "/keel-bench-%d", (int)getpid());
    MPI_Bcast(name, sizeof name, MPI_CHAR, 0, WORLD);

    int file = shm_open(name, O_RDWR | O_CREAT, 0600);
    bool is_sized = file >= 0 && ftruncate(file, (off_t)bytes) == 0;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    MPI_Barrier(WORLD);
    shm_unlink(name);
    close(file);
    MPI_Barrier(WORLD);
    if (!is_sized || memory == MAP_FAILED)
        MPI_Abort(WORLD, 1);
    return memory;
}

static void cross(int times)
{
    static long turn;

    for (long end = turn + times; turn < end; turn++) {
        if (rank == 0)
            atomic_store_explicit(&lines[0].turn, turn + 1, memory_order_release);
        while (atomic_load_explicit(&lines[partner].turn, memory_order_acquire) <= turn)
            continue;
        if (rank == 1)
            atomic_store_explicit(&lines[1].turn, turn + 1, memory_order_release);
    }
}

double measure_distance(void)
{
    if (size != 2 || !getenv("BENCH_DISTANCE"))
        return 0;
    lines = lines ? lines : shared_memory(2 * sizeof *lines);

    double least = 1e9;
    for (int tries = 0; tries < 4; tries++) {
        double start = MPI_Wtime();

        cross(ROUND_TRIPS);
        double nanoseconds = (MPI_Wtime() - start) * 1e9 / (2 * ROUND_TRIPS);
        least = nanoseconds < least ? nanoseconds : least;
    }
    return least;
}

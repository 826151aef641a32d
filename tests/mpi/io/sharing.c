/* Ranks, threads and separate opens that write one file lose nothing.
 * ranks: 1 2 4
 */
#include "../footprint.h"
#include "kit.h"

#include <pthread.h>

#define COUNT 3000
#define THREADS 3

static int values[COUNT];

static void number(int ways, int own)
{
    for (int i = 0; i < COUNT; i++)
        values[i] = i * ways + own;
}

static void check_numbered(const char *name, int count)
{
    int *all = allocate((size_t)count * sizeof *all);
    MPI_File file = open_file(WORLD, name, MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE);

    MPI_File_read_all(file, all, count, MPI_INT, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(all[i], i);
    MPI_File_close(&file);
    free(all);
}

static void test_cartesian(void)
{
    int dims[2] = {0, 0};
    int at[2];
    int own;
    MPI_Comm grid;
    MPI_Datatype block;

    MPI_Dims_create(size, 2, dims);
    MPI_Cart_create(WORLD, 2, dims, (int[]){1, 0}, true, &grid);
    MPI_Comm_rank(grid, &own);
    MPI_Cart_coords(grid, own, 2, at);
    MPI_Type_create_subarray(2, (int[]){30 * dims[0], 100 * dims[1]}, (int[]){30, 100},
                             (int[]){30 * at[0], 100 * at[1]}, MPI_ORDER_FORTRAN, MPI_INT, &block);
    MPI_Type_commit(&block);
    for (int i = 0; i < COUNT; i++)
        values[i] = (100 * at[1] + i / 30) * 30 * dims[0] + 30 * at[0] + i % 30;

    MPI_File file = open_file(grid, "grid", MPI_MODE_CREATE | MPI_MODE_WRONLY);
    MPI_Comm_free(&grid);
    MPI_File_set_view(file, 0, MPI_INT, block, "native", MPI_INFO_NULL);
    MPI_Type_free(&block);
    MPI_File_write_all(file, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    check_numbered("grid", COUNT * size);
}

/* Rank 0 would sieve, and the others write single elements through plain views. */
static void test_plain_beside_sieved(MPI_Comm comm)
{
    MPI_File file = open_file(comm, "mixed", MPI_MODE_CREATE | MPI_MODE_RDWR);

    number(size, rank);
    interleave(file, MPI_INT, rank == 0 ? size : 1, 0);
    for (int i = 0; i < COUNT; i++)
        if (rank > 0)
            MPI_File_write_at(file, values[i], &values[i], 1, MPI_INT, MPI_STATUS_IGNORE);
        else if (i % 200 == 0)
            MPI_File_write_at(file, 0, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    check_numbered("mixed", COUNT * size);
}

static void *append(void *file)
{
    for (int i = 0; i < 100; i++)
        MPI_File_write_shared(file, &(int){rank + 1}, 1, MPI_INT, MPI_STATUS_IGNORE);
    return NULL;
}

static void test_shared_pointer(void)
{
    MPI_File file = open_file(WORLD, "log", SCRATCH);
    pthread_t threads[THREADS];
    MPI_Offset position;
    int sum = 0;

    MPI_File_set_view(file, 3, MPI_INT, MPI_INT, "internal", MPI_INFO_NULL);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, append, file) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    publish(file);

    MPI_File_get_position_shared(file, &position);
    CHECK_EQUAL(position, (100 * THREADS + 1) * size);
    MPI_File_read(file, values, 100 * THREADS * size, MPI_INT, MPI_STATUS_IGNORE);
    for (int i = 0; i < 100 * THREADS * size; i++)
        sum += values[i];
    CHECK_EQUAL(sum, 50 * THREADS * size * (size + 1));

    MPI_File_seek_shared(file, -size, MPI_SEEK_END);
    MPI_File_read_ordered(file, &sum, 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_EQUAL(sum, rank);
    MPI_File_close(&file);
}

static void test_atomic_mode(void)
{
    MPI_File file = open_file(WORLD, "atomic", SCRATCH);

    interleave(file, MPI_INT, 2, 0);
    set_hint(file, "cb_buffer_size", "1000");
    MPI_File_set_atomicity(file, true);
    for (int round = 0; round < 50; round++) {
        number(0, round * size + rank);
        MPI_File_write_at(file, 0, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_read_at(file, 0, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
        for (int i = 1; i < COUNT; i++)
            CHECK_EQUAL(values[i], values[0]);
    }
    MPI_File_close(&file);
}

/* The ranks' bytes may add up to the whole range, and still leave holes in it. */
static void test_overlap_keeps_holes(void)
{
    MPI_File file = open_file(WORLD, "holes", MPI_MODE_CREATE | MPI_MODE_RDWR);

    for (int own = 0; own < 2; own++) {
        interleave(file, MPI_INT, 2, own);
        number(2, own);
        MPI_File_write_all(file, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
        set_hint(file, "cb_buffer_size", "5000");
    }
    MPI_File_close(&file);
    check_numbered("holes", 2 * COUNT);
}

int main(void)
{
    start_test_with(MPI_THREAD_MULTIPLE);
    test_plain_beside_sieved(WORLD);
    test_plain_beside_sieved(MPI_COMM_SELF);
    test_shared_pointer();
    test_atomic_mode();
    test_overlap_keeps_holes();
    check_stays_flat(test_cartesian, 450);
    return MPI_Finalize();
}

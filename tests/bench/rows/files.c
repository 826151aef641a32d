/* The benchmark's rows of file I/O, on doubles. Each rank moves `n` bytes of a file in the current
 * folder. */
#include "bench.h"

static MPI_File bench_file = MPI_FILE_NULL;

/* Writes the file once, with the values that `out` will have, so that there is something to read.
 */
static void open_bench_file(struct run *run, MPI_Offset start, MPI_Datatype filetype)
{
    char name[32];

    snprintf(name, sizeof name, "bench-%d.data", (int)getpid());
    MPI_Bcast(name, sizeof name, MPI_CHAR, 0, WORLD);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &bench_file);

    MPI_Type_commit(&filetype);
    MPI_File_set_view(bench_file, start, MPI_DOUBLE, filetype, "native", MPI_INFO_NULL);
    MPI_Type_free(&filetype);

    run->count = run->n / (int)sizeof(double);
    run->span = (size_t)run->n;
    run->operations = 1;

    double *values = allocate(run, (size_t)run->count, sizeof *values);
    for (int i = 0; i < run->count; i++)
        values[i] = element(rank, i);
    MPI_File_write_at_all(bench_file, 0, values, run->count, MPI_DOUBLE, MPI_STATUS_IGNORE);
    free(values);
    MPI_Barrier(WORLD);
}

void close_bench_file(void)
{
    if (bench_file != MPI_FILE_NULL)
        MPI_File_close(&bench_file);
}

static void file_of_blocks(struct run *run)
{
    MPI_Datatype type;

    MPI_Type_contiguous(run->n / (int)sizeof(double), MPI_DOUBLE, &type);
    open_bench_file(run, (MPI_Offset)rank * run->n, type);
}

static void file_interleaved(struct run *run)
{
    MPI_Datatype type;

    MPI_Type_vector(run->n / (int)sizeof(double), 1, size, MPI_DOUBLE, &type);
    open_bench_file(run, rank * (MPI_Offset)sizeof(double), type);
}

/* Each rank has planes of 64 by 64, and the array is cut along its fastest dimension. */
static void file_of_subarrays(struct run *run)
{
    int planes = run->n / (64 * 64 * (int)sizeof(double));
    MPI_Datatype type;

    require(planes > 0, run, "the size is less than a plane");
    MPI_Type_create_subarray(3, (int[]){planes, 64, 64 * size}, (int[]){planes, 64, 64},
                             (int[]){0, 0, 64 * rank}, MPI_ORDER_C, MPI_DOUBLE, &type);
    open_bench_file(run, 0, type);
}

static void write_alone(struct run *run)
{
    MPI_File_write_at(bench_file, 0, run->out, run->count, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static void write_together(struct run *run)
{
    MPI_File_write_at_all(bench_file, 0, run->out, run->count, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static void read_alone(struct run *run)
{
    MPI_File_read_at(bench_file, 0, run->in, run->count, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static void read_together(struct run *run)
{
    MPI_File_read_at_all(bench_file, 0, run->in, run->count, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static bool as_written(const struct run *run, int i, double *value)
{
    (void)run;
    *value = element(rank, i);
    return true;
}

/* A write is checked by reading it back. */
static bool as_read_back(const struct run *run, int i, double *value)
{
    if (i == 0)
        MPI_File_read_at(bench_file, 0, run->in, run->count, MPI_DOUBLE, MPI_STATUS_IGNORE);
    return as_written(run, i, value);
}

/* clang-format off */
#define ROWS_OF_FILE(shape, prepare)                                                               \
    {"write-" shape, prepare, write_alone, as_read_back},                                          \
    {"write-all-" shape, prepare, write_together, as_read_back},                                   \
    {"read-" shape, prepare, read_alone, as_written},                                              \
    {"read-all-" shape, prepare, read_together, as_written}
/* clang-format on */

const struct row file_rows[] = {
    ROWS_OF_FILE("contiguous", file_of_blocks),
    ROWS_OF_FILE("interleaved", file_interleaved),
    ROWS_OF_FILE("subarray", file_of_subarrays),
    {0},
};

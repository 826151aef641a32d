/* Writes more than the named file can take. Each rank must hear of it, and count what it wrote. */
#include "../mpi/io/kit.h"

#define COUNT 100000

static void overfill(const char *name, bool together, int ways)
{
    static int values[COUNT];
    static int found[COUNT];
    MPI_File file = open_file(WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR);
    MPI_Status status;

    fill_pattern(values, sizeof values, (uint64_t)rank + (uint64_t)ways + together);
    interleave(file, MPI_INT, ways, ways > 1 ? rank : rank * COUNT);
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    CHECK_FAILS(
        (together ? MPI_File_write_all : MPI_File_write)(file, values, COUNT, MPI_INT, &status),
        MPI_ERR_NO_SPACE, name);

    int written = count_of(&status, MPI_INT);
    CHECK(written >= 0 && written < COUNT);
    MPI_File_read_at(file, 0, found, written, MPI_INT, &status);
    CHECK(memcmp(found, values, (size_t)written * sizeof *values) == 0);
    CHECK_EQUAL(MPI_File_close(&file), MPI_SUCCESS);
}

int main(int argc, char **argv)
{
    start_test();
    CHECK_EQUAL(argc, 2);
    for (int together = 0; together < 2; together++) {
        overfill(argv[1], together, size);
        overfill(argv[1], together, 1);
    }
    return MPI_Finalize();
}

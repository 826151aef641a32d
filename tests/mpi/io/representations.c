/* external32 and registered representations convert the data, and scale the view.
 * ranks: 1
 */
#include "kit.h"

#define COUNT 70000

static int extent_of(MPI_Datatype type, MPI_Aint *extent, void *state)
{
    (void)state;
    *extent = 1;
    return type == MPI_LONG ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static int narrow(void *memory, MPI_Datatype type, int count, void *stored, MPI_Offset position,
                  void *state)
{
    CHECK(type == MPI_LONG && !state);
    for (int i = 0; i < count; i++)
        ((signed char *)stored)[i] = (signed char)((long *)memory)[position + i];
    return MPI_SUCCESS;
}

static int widen(void *memory, MPI_Datatype type, int count, void *stored, MPI_Offset position,
                 void *state)
{
    CHECK(type == MPI_LONG && !state);
    for (int i = 0; i < count; i++)
        ((long *)memory)[position + i] = (long)((signed char *)stored)[i];
    return MPI_SUCCESS;
}

/* The view holds every other long, which is `width` bytes in the file. */
static void test_longs(const char *representation, int width)
{
    static long values[COUNT + 5];
    MPI_File file = open_file(WORLD, "longs", SCRATCH);
    MPI_Datatype type;
    MPI_Status status;
    MPI_Aint extent;
    signed char last;

    MPI_Type_create_subarray(1, (int[]){2}, (int[]){1}, (int[]){1}, MPI_ORDER_C, MPI_LONG, &type);
    MPI_Type_commit(&type);
    MPI_File_set_view(file, 0, MPI_LONG, type, representation, MPI_INFO_NULL);
    MPI_File_get_type_extent(file, type, &extent);
    CHECK_EQUAL(extent, 2 * width);

    for (int i = 0; i < COUNT; i++)
        values[i] = i % 101 - 50;
    MPI_File_write_all(file, values, COUNT, MPI_LONG, &status);
    memset(values, 0, sizeof values);
    MPI_File_read_at(file, 0, values, COUNT + 5, MPI_LONG, &status);
    CHECK_EQUAL(count_of(&status, MPI_LONG), COUNT);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(values[i], i % 101 - 50);

    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_File_read_at(file, 2 * width - 1, &last, 1, MPI_BYTE, &status);
    CHECK_EQUAL(last, -50);
    MPI_Type_free(&type);
    MPI_File_close(&file);
}

static void test_failures(void)
{
    MPI_File file = open_file(WORLD, "failures", SCRATCH);

    CHECK_FAILS(MPI_Register_datarep("native", NULL, NULL, extent_of, NULL), MPI_ERR_DUP_DATAREP,
                "native");
    MPI_Register_datarep_c("unconverted", NULL, NULL, extent_of, NULL);
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    CHECK_FAILS(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "odd", MPI_INFO_NULL),
                MPI_ERR_UNSUPPORTED_DATAREP, "odd");
    CHECK_FAILS(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "tiny", MPI_INFO_NULL),
                MPI_ERR_CONVERSION, "MPI_INT");
    MPI_File_set_view(file, 0, MPI_LONG, MPI_LONG, "unconverted", MPI_INFO_NULL);
    CHECK_FAILS(MPI_File_write(file, &(long){1}, 1, MPI_LONG, MPI_STATUS_IGNORE),
                MPI_ERR_CONVERSION, "failures");
    MPI_File_close(&file);
}

int main(void)
{
    start_test();
    MPI_Register_datarep("tiny", widen, narrow, extent_of, NULL);
    test_longs("external32", 4);
    test_longs("tiny", 1);
    test_failures();
    return MPI_Finalize();
}

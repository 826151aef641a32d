/* What a file tells of itself, and how wrong calls are refused.
 * ranks: 1 3
 */
#include "kit.h"

#include <sys/stat.h>

#define IGNORE MPI_STATUS_IGNORE
#define NO_INFO MPI_INFO_NULL

static int handled;

static void count_error(MPI_File *file, int *code, ...)
{
    handled += *file == MPI_FILE_NULL && *code != MPI_SUCCESS;
}

static void test_opening(void)
{
    MPI_Errhandler handler;
    MPI_File file;

    CHECK_FAILS(MPI_File_open(WORLD, "absent", MPI_MODE_RDWR, NO_INFO, &file), MPI_ERR_NO_SUCH_FILE,
                "absent");
    CHECK_FAILS(MPI_File_open(WORLD, ".", MPI_MODE_RDONLY, NO_INFO, &file), MPI_ERR_BAD_FILE,
                "directory");
    CHECK_FAILS(MPI_File_open(WORLD, ".", SCRATCH | MPI_MODE_EXCL, NO_INFO, &file),
                MPI_ERR_FILE_EXISTS, "exists");
    CHECK_FAILS(MPI_File_open(WORLD, "a", MPI_MODE_CREATE, NO_INFO, &file), MPI_ERR_AMODE,
                "exactly one");
    CHECK_FAILS(MPI_File_sync(MPI_FILE_NULL), MPI_ERR_FILE, "MPI_FILE_NULL");

    MPI_File_create_errhandler(count_error, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    MPI_Errhandler_free(&handler);
    CHECK_FAILS(MPI_File_delete("absent", NO_INFO), MPI_ERR_NO_SUCH_FILE, "absent");
    MPI_File_call_errhandler(MPI_FILE_NULL, MPI_ERR_IO);
    CHECK_EQUAL(handled, 2);

    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    MPI_File_get_errhandler(MPI_FILE_NULL, &handler);
    CHECK(handler == MPI_ERRORS_RETURN);
}

static void test_inquiries(MPI_File file)
{
    char text[MPI_MAX_DATAREP_STRING];
    MPI_Datatype types[2];
    MPI_Offset offset;
    MPI_Group group;
    MPI_Info info;
    int value;

    MPI_File_get_amode(file, &value);
    CHECK_EQUAL(value, SCRATCH);
    MPI_File_get_atomicity(file, &value);
    CHECK(!value);
    MPI_File_get_group(file, &group);
    MPI_Group_size(group, &value);
    CHECK_EQUAL(value, size);
    MPI_Group_free(&group);

    set_hint(file, "cb_buffer_size", "8192");
    set_hint(file, "cb_buffer_size", "plenty");
    MPI_File_get_info(file, &info);
    MPI_Info_get_string(info, "cb_buffer_size", &(int){sizeof text}, text, &value);
    CHECK(value && strcmp(text, "8192") == 0);
    MPI_Info_free(&info);

    MPI_File_preallocate(file, 100);
    MPI_File_preallocate(file, 10);
    MPI_File_get_size(file, &offset);
    CHECK_EQUAL(offset, 100);

    interleave(file, MPI_INT, 3, 1);
    MPI_File_seek(file, -1, MPI_SEEK_END);
    MPI_File_get_position(file, &offset);
    CHECK_EQUAL(offset, 7);
    MPI_File_get_byte_offset(file, offset, &offset);
    CHECK_EQUAL(offset, 88);
    MPI_File_get_view(file, &offset, &types[0], &types[1], text);
    CHECK(offset == 4 && types[0] == MPI_INT && strcmp(text, "native") == 0);
    MPI_Type_free(&types[1]);
}

static void test_refusals(MPI_File file)
{
    MPI_Datatype backwards;
    int value = 0;

    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    CHECK_FAILS(MPI_File_write(file, &value, 3, MPI_BYTE, IGNORE), MPI_ERR_TYPE, "etypes of 4");
    CHECK_FAILS(MPI_File_write_at(file, INT64_MAX / 8, &value, 1, MPI_INT, IGNORE), MPI_ERR_ARG,
                "outside");
    CHECK_FAILS(MPI_File_seek(file, -100, MPI_SEEK_CUR), MPI_ERR_ARG, "-100");
    CHECK_FAILS(MPI_File_read_all_end(file, &value, IGNORE), MPI_ERR_OTHER, "split");

    /* One rank's mistake does not hold up the others. */
    int code = MPI_File_write_at_all(file, rank - 1, &value, 1, MPI_INT, IGNORE);
    CHECK_EQUAL(code != MPI_SUCCESS, rank == 0);

    MPI_Type_create_indexed_block(2, 1, (int[]){3, 0}, MPI_INT, &backwards);
    MPI_Type_commit(&backwards);
    CHECK_FAILS(MPI_File_set_view(file, 0, MPI_INT, backwards, "native", NO_INFO), MPI_ERR_IO,
                "decrease");
    MPI_Type_free(&backwards);
}

int main(void)
{
    start_test();
    test_opening();

    MPI_File file = open_file(WORLD, "ufs:asked", SCRATCH);
    test_inquiries(file);
    test_refusals(file);
    MPI_File_close(&file);
    CHECK(file == MPI_FILE_NULL && stat("asked", &(struct stat){0}) != 0);
    return MPI_Finalize();
}

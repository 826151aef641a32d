/* Every form of reading gets back what the same form of writing has put there.
 * ranks: 1 3
 */
#include "kit.h"

#define COUNT 5

static MPI_File file;
static int sent[COUNT];
static int found[COUNT];
static MPI_Status status;
static MPI_Request request;

/* The arguments are calls, which it makes in turn. */
#define ROUND_TRIP(writing, reading) (before_write(), writing, before_read(), reading, after_read())
#define OUT sent, COUNT, MPI_INT
#define IN found, COUNT, MPI_INT

static void rewind_pointers(void)
{
    MPI_File_seek(file, (MPI_Offset)rank * COUNT, MPI_SEEK_SET);
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
}

static void before_write(void)
{
    static uint64_t seed;

    /* All ranks write the same, since the shared pointer gives them no order. */
    fill_pattern(sent, sizeof sent, ++seed);
    rewind_pointers();
}

/* Completes a nonblocking access, if there is one. */
static void finish(void)
{
    if (request != MPI_REQUEST_NULL)
        MPI_Wait(&request, &status); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    CHECK_EQUAL(count_of(&status, MPI_INT), COUNT);
    MPI_Status_set_elements(&status, MPI_INT, 0);
}

static void before_read(void)
{
    finish();
    rewind_pointers();
}

static void after_read(void)
{
    finish();
    CHECK(memcmp(found, sent, sizeof sent) == 0);
}

static void test_offsets(MPI_Offset at)
{
    ROUND_TRIP(MPI_File_write_at(file, at, OUT, &status), MPI_File_read_at(file, at, IN, &status));
    ROUND_TRIP(MPI_File_write_at_c(file, at, OUT, &status),
               MPI_File_read_at_c(file, at, IN, &status));
    ROUND_TRIP(MPI_File_iwrite_at(file, at, OUT, &request),
               MPI_File_iread_at(file, at, IN, &request));
    ROUND_TRIP(MPI_File_iwrite_at_c(file, at, OUT, &request),
               MPI_File_iread_at_c(file, at, IN, &request));
    ROUND_TRIP(MPI_File_write_at_all(file, at, OUT, &status),
               MPI_File_read_at_all(file, at, IN, &status));
    ROUND_TRIP(MPI_File_write_at_all_c(file, at, OUT, &status),
               MPI_File_read_at_all_c(file, at, IN, &status));
    ROUND_TRIP(MPI_File_iwrite_at_all(file, at, OUT, &request),
               MPI_File_iread_at_all(file, at, IN, &request));
    ROUND_TRIP(MPI_File_iwrite_at_all_c(file, at, OUT, &request),
               MPI_File_iread_at_all_c(file, at, IN, &request));
}

static void test_pointers(void)
{
    ROUND_TRIP(MPI_File_write(file, OUT, &status), MPI_File_read(file, IN, &status));
    ROUND_TRIP(MPI_File_write_c(file, OUT, &status), MPI_File_read_c(file, IN, &status));
    ROUND_TRIP(MPI_File_iwrite(file, OUT, &request), MPI_File_iread(file, IN, &request));
    ROUND_TRIP(MPI_File_iwrite_c(file, OUT, &request), MPI_File_iread_c(file, IN, &request));
    ROUND_TRIP(MPI_File_write_all(file, OUT, &status), MPI_File_read_all(file, IN, &status));
    ROUND_TRIP(MPI_File_write_all_c(file, OUT, &status), MPI_File_read_all_c(file, IN, &status));
    ROUND_TRIP(MPI_File_iwrite_all(file, OUT, &request), MPI_File_iread_all(file, IN, &request));
    ROUND_TRIP(MPI_File_iwrite_all_c(file, OUT, &request),
               MPI_File_iread_all_c(file, IN, &request));
    ROUND_TRIP(MPI_File_write_shared(file, OUT, &status), MPI_File_read_shared(file, IN, &status));
    ROUND_TRIP(MPI_File_write_shared_c(file, OUT, &status),
               MPI_File_read_shared_c(file, IN, &status));
    ROUND_TRIP(MPI_File_iwrite_shared(file, OUT, &request),
               MPI_File_iread_shared(file, IN, &request));
    ROUND_TRIP(MPI_File_iwrite_shared_c(file, OUT, &request),
               MPI_File_iread_shared_c(file, IN, &request));
    ROUND_TRIP(MPI_File_write_ordered(file, OUT, &status),
               MPI_File_read_ordered(file, IN, &status));
    ROUND_TRIP(MPI_File_write_ordered_c(file, OUT, &status),
               MPI_File_read_ordered_c(file, IN, &status));
}

static void test_split(MPI_Offset at)
{
    ROUND_TRIP(
        (MPI_File_write_at_all_begin(file, at, OUT),
         MPI_File_write_at_all_end(file, sent, &status)),
        (MPI_File_read_at_all_begin(file, at, IN), MPI_File_read_at_all_end(file, found, &status)));
    ROUND_TRIP((MPI_File_write_at_all_begin_c(file, at, OUT),
                MPI_File_write_at_all_end(file, sent, &status)),
               (MPI_File_read_at_all_begin_c(file, at, IN),
                MPI_File_read_at_all_end(file, found, &status)));
    ROUND_TRIP((MPI_File_write_all_begin(file, OUT), MPI_File_write_all_end(file, sent, &status)),
               (MPI_File_read_all_begin(file, IN), MPI_File_read_all_end(file, found, &status)));
    ROUND_TRIP((MPI_File_write_all_begin_c(file, OUT), MPI_File_write_all_end(file, sent, &status)),
               (MPI_File_read_all_begin_c(file, IN), MPI_File_read_all_end(file, found, &status)));
    ROUND_TRIP(
        (MPI_File_write_ordered_begin(file, OUT), MPI_File_write_ordered_end(file, sent, &status)),
        (MPI_File_read_ordered_begin(file, IN), MPI_File_read_ordered_end(file, found, &status)));
    ROUND_TRIP(
        (MPI_File_write_ordered_begin_c(file, OUT),
         MPI_File_write_ordered_end(file, sent, &status)),
        (MPI_File_read_ordered_begin_c(file, IN), MPI_File_read_ordered_end(file, found, &status)));
}

int main(void)
{
    MPI_Count extent;

    start_test();
    request = MPI_REQUEST_NULL;
    file = open_file(WORLD, "forms.data", SCRATCH);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_get_type_extent_c(file, MPI_INT, &extent);
    CHECK_EQUAL(extent, sizeof(int));
    CHECK(MPI_File_fromint(MPI_File_toint(file)) == file);

    test_offsets((MPI_Offset)rank * COUNT);
    test_pointers();
    test_split((MPI_Offset)rank * COUNT);
    MPI_File_close(&file);
    return MPI_Finalize();
}

/* What another MPI's interface has values of its own for. Built against that MPI's header, and run
 * on two ranks. It keeps to MPI-3.1. */
#include "check.h"

static void ranks_and_statuses(void)
{
    MPI_Status statuses[2] = {{.MPI_ERROR = 77}, {.MPI_TAG = 78}};
    MPI_Request requests[2];
    MPI_Count count;
    int numbers[2];
    int flag;

    MPI_Recv(numbers, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, statuses);
    CHECK(statuses[0].MPI_SOURCE == MPI_PROC_NULL && statuses[0].MPI_TAG == MPI_ANY_TAG);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, &flag, &statuses[1]);
    CHECK(!flag && statuses[0].MPI_ERROR == 77 && statuses[1].MPI_TAG == 78);

    MPI_Status_set_elements_x(statuses, MPI_BYTE, (MPI_Count)5 << 40);
    MPI_Status_set_cancelled(statuses, true);
    MPI_Get_elements_x(statuses, MPI_BYTE, &count);
    MPI_Test_cancelled(statuses, &flag);
    CHECK(flag && count == (MPI_Count)5 << 40);

    MPI_Irecv(numbers, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
    MPI_Isend((int[2]){0}, 2, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]);
    CHECK_EQUAL(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS);
    CHECK(statuses[0].MPI_ERROR == MPI_ERR_TRUNCATE && statuses[1].MPI_ERROR == MPI_SUCCESS);
    CHECK(requests[0] == MPI_REQUEST_NULL && requests[1] == MPI_REQUEST_NULL);

    MPI_Aint address;
    MPI_Get_address(MPI_IN_PLACE, &address);
    CHECK(address == (MPI_Aint)MPI_IN_PLACE);

    MPI_Group_translate_ranks(MPI_GROUP_EMPTY, 1, (int[]){MPI_PROC_NULL}, MPI_GROUP_EMPTY, numbers);
    CHECK_EQUAL(numbers[0], MPI_PROC_NULL);
}

static void errors(void)
{
    int spawn_errors[2] = {0};
    int *last_code;
    MPI_Comm comm;
    int class;
    int found;

    /* These are no constants here, though they are in Keel's own interface. */
    for (int dest = -4; dest < 0; dest++)
        if (dest != MPI_PROC_NULL)
            CHECK_EQUAL(MPI_Send(NULL, 0, MPI_INT, dest, 0, MPI_COMM_WORLD), MPI_ERR_RANK);
    CHECK_EQUAL(MPI_Barrier((MPI_Comm)(intptr_t)MPI_INT), MPI_ERR_COMM);
    CHECK_EQUAL(MPI_Barrier((MPI_Comm)(intptr_t)256), MPI_ERR_COMM);
    CHECK_EQUAL(MPI_Wait(NULL, MPI_STATUS_IGNORE), MPI_ERR_ARG);

    for (int code = 0; code < 128; code++)
        if (code < MPI_ERR_LASTCODE && MPI_Error_class(code, &class) == MPI_SUCCESS)
            CHECK_EQUAL(class, code);

    MPI_Add_error_class(&class);
    MPI_Add_error_string(class, "mine");
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last_code, &found);
    CHECK(class > MPI_ERR_LASTCODE && *last_code == class);
    CHECK_FAILS(class, class, "mine");

    CHECK(MPI_Comm_spawn("/nonexistent", MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &comm,
                         spawn_errors) == MPI_ERR_SPAWN);
    CHECK(spawn_errors[0] == MPI_ERR_SPAWN && spawn_errors[1] == MPI_ERR_SPAWN);

    extern int MPIX_Comm_revoke(MPI_Comm);
    CHECK_FAILS(MPIX_Comm_revoke(MPI_COMM_WORLD), MPI_ERR_UNSUPPORTED_OPERATION,
                "MPIX_Comm_revoke");
}

/* Blocks of 19 are what the standard ABI cannot ask for. */
static void distributed_array(void)
{
    const int expected[] = {2,
                            0,
                            2,
                            50,
                            3,
                            MPI_DISTRIBUTE_CYCLIC,
                            MPI_DISTRIBUTE_BLOCK,
                            19,
                            MPI_DISTRIBUTE_DFLT_DARG,
                            2,
                            1,
                            MPI_ORDER_C};
    int integers[LENGTH_OF(expected)];
    MPI_Datatype type;
    MPI_Datatype old;
    int bytes;

    MPI_Type_create_darray(2, 0, 2, &expected[3], &expected[5], &expected[7], &expected[9],
                           MPI_ORDER_C, MPI_CHAR, &type);
    MPI_Type_size(type, &bytes);
    MPI_Type_get_contents(type, LENGTH_OF(integers), 0, 1, integers, NULL, &old);
    CHECK(bytes == (19 + 12) * 3 && old == MPI_CHAR);
    CHECK(memcmp(integers, expected, sizeof expected) == 0);
    CHECK(MPI_Type_f2c(MPI_Type_c2f(type)) == type && MPI_Type_f2c(MPI_Type_c2f(old)) == old);
    MPI_Type_free(&type);
}

static void ignored_arguments(void)
{
    MPI_Datatype garbage = (MPI_Datatype)(intptr_t)0x7777770;
    int numbers[2] = {rank, rank};

    CHECK(!MPI_Allgather(MPI_IN_PLACE, -1, garbage, numbers, 1, MPI_INT, MPI_COMM_WORLD));
    CHECK(numbers[0] == 0 && numbers[1] == 1);
    CHECK(!MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, (MPI_Datatype *)8, numbers, (int[]){1, 1},
                         (int[]){0, sizeof(int)}, (MPI_Datatype[]){MPI_INT, MPI_INT},
                         MPI_COMM_WORLD));
    CHECK(numbers[0] == rank && numbers[1] == rank);
}

static void strings(void)
{
    struct {
        char name[MPI_MAX_OBJECT_NAME];
        char after;
    } room = {.after = '!'};
    char port[MPI_MAX_PORT_NAME];
    char longer[200] = {0};
    int length;

    MPI_Comm_set_name(MPI_COMM_SELF, memset(longer, 'x', sizeof longer - 1));
    MPI_Comm_get_name(MPI_COMM_SELF, room.name, &length);
    CHECK(length == MPI_MAX_OBJECT_NAME - 1 && !room.name[length] && room.after == '!');
    CHECK(!MPI_Open_port(MPI_INFO_NULL, port) && !MPI_Close_port(port));
}

static MPI_File blamed_file;
static int blamed_code;

static void note_file_error(MPI_File *file, int *code, ...)
{
    blamed_file = *file;
    blamed_code = *code;
}

static void files(void)
{
    int mode = MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE;
    MPI_Errhandler handler;
    MPI_Offset position;
    MPI_File file;
    int given;

    CHECK(!MPI_File_open(MPI_COMM_WORLD, "file", mode, MPI_INFO_NULL, &file));
    MPI_File_get_amode(file, &given);
    MPI_File_seek(file, 3, MPI_SEEK_SET);
    MPI_File_seek(file, 4, MPI_SEEK_CUR);
    MPI_File_get_position(file, &position);
    CHECK(given == mode && position == 7 && MPI_File_f2c(MPI_File_c2f(file)) == file);

    MPI_File_create_errhandler(note_file_error, &handler);
    MPI_File_set_errhandler(file, handler);
    MPI_File_seek(file, 0, 12345);
    CHECK(blamed_file == file && blamed_code == MPI_ERR_ARG);
    MPI_File_close(&file);
    CHECK(file == MPI_FILE_NULL);
}

static void windows(void)
{
    int *memory;
    int *flavor;
    int *model;
    MPI_Win window;
    int found;

    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    MPI_Win_get_attr(window, MPI_WIN_CREATE_FLAVOR, &flavor, &found);
    MPI_Win_get_attr(window, MPI_WIN_MODEL, &model, &found);
    CHECK(*flavor == MPI_WIN_FLAVOR_ALLOCATE && *model == MPI_WIN_UNIFIED);

    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    MPI_Put(&rank, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
    MPI_Put(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    MPI_Accumulate(&rank, 0, MPI_BYTE, 1 - rank, 0, 0, MPI_BYTE, MPI_SUM, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, MPI_MODE_NOCHECK, window);
    CHECK_EQUAL(*memory, 1 - rank);
    MPI_Win_unlock(rank, window);
    MPI_Win_free(&window);
}

static void keep_larger(void *in, void *inout, int *count, MPI_Datatype *type)
{
    CHECK(*count == 1 && *type == MPI_INT);
    *(int *)inout = *(int *)in > *(int *)inout ? *(int *)in : *(int *)inout;
}

static int refuse_deletion(MPI_Comm comm, int key, void *value, void *expected)
{
    CHECK(comm == *(MPI_Comm *)expected && key != MPI_KEYVAL_INVALID && value == &rank);
    return MPI_ERR_QUOTA;
}

static void callbacks(void)
{
    int largest = rank;
    MPI_Comm copy;
    MPI_Op op;
    int key;

    MPI_Op_create(keep_larger, true, &op);
    MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_INT, op, MPI_COMM_WORLD);
    CHECK_EQUAL(largest, 1);

    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, refuse_deletion, &key, &copy);
    MPI_Comm_set_attr(copy, key, &rank);
    MPI_Comm_dup(copy, &copy);
    CHECK_EQUAL(MPI_Comm_delete_attr(copy, key), MPI_ERR_QUOTA);
    MPI_Comm_free_keyval(&key);
    CHECK_EQUAL(key, MPI_KEYVAL_INVALID);
}

/* Only Open MPI has pointers for handles. */
static void version(void)
{
    int major;
    int minor;

    MPI_Get_version(&major, &minor);
    CHECK_EQUAL(major * 10 + minor, sizeof(MPI_Comm) == sizeof(int) ? 50 : 40);
}

int main(void)
{
    start_test_with(MPI_THREAD_SERIALIZED);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);

    ranks_and_statuses();
    errors();
    distributed_array();
    ignored_arguments();
    strings();
    files();
    windows();
    callbacks();
    version();
    return MPI_Finalize();
}

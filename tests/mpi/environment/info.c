/* Info objects and inquiries, which work before MPI_Init too.
 * ranks: 2
 */
#include "check.h"

#include <unistd.h>

static char text[MPI_MAX_LIBRARY_VERSION_STRING];
static int found;
static int number;

static const char *value_of(MPI_Info info, const char *key)
{
    MPI_Info_get(info, key, MPI_MAX_INFO_VAL, text, &found);
    return found ? text : "(not set)";
}

static bool has(MPI_Info info, const char *key, const char *value)
{
    return strcmp(value_of(info, key), value) == 0;
}

static void keys_keep_their_order(void)
{
    MPI_Info info;
    MPI_Info copy;

    MPI_Info_create(&info);
    MPI_Info_set(info, "one", "1");
    MPI_Info_set(info, "two", "");
    MPI_Info_set(info, "three", "3");
    MPI_Info_set(info, "two", "twelve");
    MPI_Info_delete(info, "one");
    MPI_Info_dup(info, &copy);
    MPI_Info_free(&info);

    MPI_Info_get_nkeys(copy, &number);
    MPI_Info_get_nthkey(copy, 0, text);
    CHECK(number == 2 && strcmp(text, "two") == 0 && has(copy, "one", "(not set)"));

    MPI_Info_get_valuelen(copy, "two", &number, &found);
    CHECK(found && number == 6);
    number = 4;
    MPI_Info_get_string(copy, "two", &number, text, &found);
    CHECK(number == 7 && strcmp(text, "twe") == 0);
    MPI_Info_free(&copy);
}

static void inquiries(void)
{
    int booleans[2];
    char host[256];
    MPI_Info info;

    MPI_Get_version(&number, &found);
    CHECK(number == 5 && found == 0);
    MPI_Abi_get_version(&number, &found);
    CHECK(number == 1 && found == 0);
    MPI_Get_library_version(text, &number);
    CHECK(strncmp(text, "Keel MPI ", 9) == 0 && number == (int)strlen(text));

    MPI_Get_processor_name(text, &number);
    CHECK(gethostname(host, sizeof host) == 0 && strcmp(text, host) == 0);
    CHECK(MPI_Wtick() > 0 && MPI_Wtick() < 1 && MPI_Wtime() > 0);

    MPI_Abi_get_info(&info);
    CHECK(has(info, "mpi_count_size", "8"));
    MPI_Info_free(&info);
    MPI_Abi_get_fortran_info(&info);
    CHECK(has(info, "mpi_integer_size", "4") && has(info, "mpi_real8_supported", "true"));
    MPI_Info_free(&info);
    MPI_Abi_get_fortran_booleans(sizeof(int), &booleans[1], &booleans[0], &found);
    CHECK(found && booleans[0] == 0 && booleans[1] == 1);

    MPI_Info_create_env(3, (char *[]){"solve", "-x", "in.dat", NULL}, &info);
    CHECK(has(info, "command", "solve") && has(info, "argv", "-x in.dat"));
    MPI_Info_free(&info);
}

static void wrong_arguments(void)
{
    MPI_Info info;

    memset(text, 'k', MPI_MAX_INFO_VAL + 1);
    text[MPI_MAX_INFO_VAL + 1] = '\0';
    MPI_Info_create(&info);

    CHECK_FAILS(MPI_Info_set(info, text, "v"), MPI_ERR_INFO_KEY, "1 to 255 characters");
    CHECK_FAILS(MPI_Info_set(info, "k", text), MPI_ERR_INFO_VALUE, "over 1024");
    CHECK_FAILS(MPI_Info_delete(info, "gone"), MPI_ERR_INFO_NOKEY, "\"gone\"");
    CHECK_FAILS(MPI_Info_get_nthkey(info, 0, text), MPI_ERR_ARG, "n is 0");
    CHECK_FAILS(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI, "set already");
    CHECK_FAILS(MPI_Abi_set_fortran_booleans(4, &found, &number), MPI_ERR_ABI, "set already");
    MPI_Info_free(&info);
}

#define CHECK_ROUND_TRIP(kind, handle)                                                             \
    CHECK(MPI_##kind##_fromint(MPI_##kind##_toint(handle)) == (handle))

static void handles_as_integers(void)
{
    CHECK_ROUND_TRIP(Comm, MPI_COMM_SELF);
    CHECK_ROUND_TRIP(Errhandler, MPI_ERRORS_ABORT);
    CHECK_ROUND_TRIP(File, MPI_FILE_NULL);
    CHECK_ROUND_TRIP(Group, MPI_GROUP_EMPTY);
    CHECK_ROUND_TRIP(Info, MPI_INFO_ENV);
    CHECK_ROUND_TRIP(Message, MPI_MESSAGE_NO_PROC);
    CHECK_ROUND_TRIP(Op, MPI_MAXLOC);
    CHECK_ROUND_TRIP(Session, MPI_SESSION_NULL);
    CHECK_ROUND_TRIP(Type, MPI_DOUBLE);
    CHECK_ROUND_TRIP(Win, MPI_WIN_NULL);
    CHECK_EQUAL(MPI_Comm_toint(MPI_COMM_WORLD), 257);
}

int main(int argc, char **argv)
{
    keys_keep_their_order();
    inquiries();

    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &number);
    return_errors();
    MPI_Query_thread(&number);
    CHECK_EQUAL(number, MPI_THREAD_SERIALIZED);
    CHECK(has(MPI_INFO_ENV, "command", argv[0]) && has(MPI_INFO_ENV, "maxprocs", "2"));
    CHECK(has(MPI_INFO_ENV, "thread_level", "MPI_THREAD_SERIALIZED"));

    wrong_arguments();
    handles_as_integers();
    return MPI_Finalize();
}

/* Attributes are copied and deleted as their keys say, in order, by callbacks that may call MPI.
 *
 * ranks: 1 2
 */
#include "check.h"

#include <limits.h>

/* The values are letters. Each callback adds its own to this, a copy in upper case. */
static char history[16];
static char refused;

static int note(char letter)
{
    history[strlen(history)] = letter;
    return letter == refused ? MPI_ERR_IO : MPI_SUCCESS;
}

static void check_history(const char *expected)
{
    check_that(strcmp(history, expected) == 0, expected, __FILE__, __LINE__);
    memset(history, 0, sizeof history);
}

static int copy_letter(MPI_Datatype type, int key, void *state, void *value, void *copy,
                       int *wanted)
{
    void *stored;

    CHECK(state == history);
    MPI_Type_get_attr(type, key, &stored, wanted);
    CHECK(stored == value);

    *(char **)copy = (char *)value + 1;
    return note((char)(*(char *)value - 'a' + 'A'));
}

static int delete_letter(MPI_Datatype type, int key, void *value, void *state)
{
    int bytes;

    CHECK(state == history && key != MPI_KEYVAL_INVALID);
    CHECK_EQUAL(MPI_Type_size(type, &bytes), MPI_SUCCESS);
    return note(*(char *)value);
}

/* A type with the attributes a, b and c, whose copies would be x, y and z. */
static MPI_Datatype lettered(int keys[3])
{
    char *values[] = {"ax", "by", "cz"};
    MPI_Datatype type;

    MPI_Type_contiguous(2, MPI_INT, &type);
    for (int i = 0; i < 3; i++) {
        MPI_Type_create_keyval(copy_letter, delete_letter, &keys[i], history);
        MPI_Type_set_attr(type, keys[i], values[i]);
    }
    return type;
}

static void free_keys(int keys[3])
{
    for (int i = 0; i < 3; i++) {
        MPI_Type_free_keyval(&keys[i]);
        CHECK_EQUAL(keys[i], MPI_KEYVAL_INVALID);
    }
}

static void test_order(void)
{
    int keys[3];
    MPI_Datatype type = lettered(keys);
    MPI_Datatype copy;

    MPI_Type_dup(type, &copy);
    check_history("ABC");
    MPI_Type_set_attr(type, keys[0], "d");
    MPI_Type_delete_attr(type, keys[1]);
    check_history("ab");

    free_keys(keys);
    MPI_Type_free(&type);
    check_history("dc");
    MPI_Type_free(&copy);
    check_history("zyx");
}

static void test_failing_callbacks(void)
{
    int keys[3];
    MPI_Datatype type = lettered(keys);
    MPI_Datatype copy;

    refused = 'C';
    CHECK_FAILS(MPI_Type_dup(type, &copy), MPI_ERR_IO, "copy callback");
    check_history("ABCyx");

    refused = 'b';
    CHECK_FAILS(MPI_Type_set_attr(type, keys[1], "e"), MPI_ERR_IO, "delete callback");
    CHECK_FAILS(MPI_Type_free(&type), MPI_ERR_IO, "delete callback");
    check_history("bcb");

    refused = 0;
    MPI_Type_free(&type);
    check_history("ba");
    free_keys(keys);
}

static void test_communicators(void)
{
    MPI_Comm copy;
    void *value;
    int kept;
    int dropped;
    int found;

    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &kept, NULL);
    MPI_Keyval_create(MPI_NULL_COPY_FN, MPI_NULL_DELETE_FN, &dropped, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, kept, &kept);
    MPI_Attr_put(MPI_COMM_WORLD, dropped, &dropped);

    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Attr_get(copy, kept, &value, &found);
    CHECK(found && value == &kept);
    MPI_Comm_get_attr(copy, dropped, &value, &found);
    CHECK(!found);
    MPI_Comm_free(&copy);

    MPI_Comm_delete_attr(MPI_COMM_WORLD, kept);
    MPI_Attr_delete(MPI_COMM_WORLD, dropped);
    MPI_Comm_get_attr(MPI_COMM_WORLD, kept, &value, &found);
    CHECK(!found);

    CHECK_FAILS(MPI_Type_set_attr(MPI_INT, kept, NULL), MPI_ERR_KEYVAL, "made for a communicator");
    int stale = kept;
    MPI_Comm_free_keyval(&kept);
    MPI_Keyval_free(&dropped);
    CHECK_FAILS(MPI_Comm_set_attr(MPI_COMM_WORLD, stale, NULL), MPI_ERR_KEYVAL, "freed");
    CHECK_FAILS(MPI_Comm_free_keyval(&kept), MPI_ERR_KEYVAL, "MPI_KEYVAL_INVALID");
}

static int predefined(int key)
{
    int *value;
    int found;

    MPI_Comm_get_attr(MPI_COMM_SELF, key, &value, &found);
    CHECK(found);
    return *value;
}

static void test_predefined_keys(void)
{
    CHECK_EQUAL(predefined(MPI_TAG_UB), INT_MAX);
    CHECK_EQUAL(predefined(MPI_IO), MPI_ANY_SOURCE);
    CHECK_EQUAL(predefined(MPI_HOST), MPI_PROC_NULL);
    CHECK_EQUAL(predefined(MPI_APPNUM), 0);
    CHECK_EQUAL(predefined(MPI_LASTUSEDCODE), MPI_ERR_LASTCODE);
    CHECK((unsigned)predefined(MPI_WTIME_IS_GLOBAL) <= 1);
    CHECK(predefined(MPI_UNIVERSE_SIZE) >= size);
    CHECK_FAILS(MPI_Comm_set_attr(MPI_COMM_WORLD, MPI_TAG_UB, NULL), MPI_ERR_KEYVAL, "predefined");
}

/* A library's way to clean up: it frees its key from the callback, once for each communicator. */
static int clean_up(MPI_Comm comm, int key, void *value, void *state)
{
    int finalized;

    (void)comm, (void)state;
    MPI_Finalized(&finalized);
    CHECK(!finalized);
    CHECK_EQUAL(MPI_Comm_free_keyval(&key), MPI_SUCCESS);
    return note(*(char *)value);
}

static void test_finalize(void)
{
    int key;

    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, clean_up, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, "s");
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, "w");
    MPI_Finalize();
    check_history("sw");
}

int main(void)
{
    start_test();
    return_errors();
    test_order();
    test_failing_callbacks();
    test_communicators();
    test_predefined_keys();
    test_finalize();
}

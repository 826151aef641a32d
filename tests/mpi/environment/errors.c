/* Error handlers, the classes, codes and strings that users add, and wrong calls of MPI_Free_mem.
 * ranks: 1 2
 */
#include "check.h"

static MPI_Comm heard_on;
static int heard_code;

/* It calls MPI, so it must be running without the library's lock. */
static void hear(MPI_Comm *comm, int *code, ...) /* NOLINT(readability-non-const-parameter) */
{
    heard_on = *comm;
    MPI_Error_class(*code, &heard_code);
}

static void handlers(void)
{
    MPI_Errhandler handler;
    MPI_Errhandler again;
    MPI_Comm parent;
    MPI_Comm child;

    MPI_Comm_create_errhandler(hear, &handler);
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_set_errhandler(parent, handler);
    MPI_Comm_get_errhandler(parent, &again);
    CHECK(again == handler);
    MPI_Errhandler_free(&again);
    MPI_Errhandler_free(&handler);

    MPI_Comm_split(parent, 0, 0, &child);
    MPI_Comm_free(&parent);
    CHECK_EQUAL(MPI_Send(NULL, 0, MPI_INT, 0, -4, child), MPI_ERR_TAG);
    CHECK(heard_on == child && heard_code == MPI_ERR_TAG);

    CHECK_EQUAL(MPI_Comm_call_errhandler(child, MPI_ERR_IO), MPI_SUCCESS);
    CHECK_EQUAL(heard_code, MPI_ERR_IO);

    /* An error that has no communicator is raised on MPI_COMM_SELF, once that has a handler. */
    MPI_Comm_get_errhandler(child, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Group_size(MPI_GROUP_NULL, &(int){0});
    CHECK(heard_on == MPI_COMM_WORLD && heard_code == MPI_ERR_GROUP);

    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Type_size(MPI_DATATYPE_NULL, &(int){0});
    CHECK(heard_on == MPI_COMM_SELF && heard_code == MPI_ERR_TYPE);

    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&child);
}

static void every_class_has_a_string(void)
{
    char text[MPI_MAX_ERROR_STRING];
    int length;

    for (int code = MPI_SUCCESS; code <= MPI_T_ERR_PVAR_NO_ATOMIC; code++) {
        bool exists = code <= MPI_ERR_ABI || code >= MPI_T_ERR_CANNOT_INIT;

        CHECK_EQUAL(MPI_Error_string(code, text, &length), exists ? MPI_SUCCESS : MPI_ERR_ARG);
        CHECK(!exists || (length > 0 && length == (int)strlen(text)));
    }
}

static void added_codes(void)
{
    int class;
    int code;
    int *last;

    MPI_Add_error_class(&class);
    MPI_Add_error_code(class, &code);
    MPI_Add_error_string(code, "the 100% solution");
    CHECK_FAILS(code, class, "the 100% solution");

    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last, &(int){0});
    CHECK(class > MPI_ERR_LASTCODE && *last >= code);

    CHECK_FAILS(MPI_Remove_error_class(class), MPI_ERR_ARG, "codes must be removed first");
    CHECK_FAILS(MPI_Remove_error_code(code), MPI_ERR_ARG, "string must be removed first");
    CHECK_FAILS(MPI_Add_error_string(MPI_ERR_TAG, "mine"), MPI_ERR_ARG, "errorcode is 4");

    CHECK_EQUAL(MPI_Remove_error_string(code), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Remove_error_code(code), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Remove_error_class(class), MPI_SUCCESS);
    CHECK_EQUAL(*last, MPI_ERR_LASTCODE);
}

static void freeing_memory(MPI_Aint bytes)
{
    char *block;

    CHECK_EQUAL(MPI_Alloc_mem(bytes, MPI_INFO_NULL, &block), MPI_SUCCESS);
    CHECK_FAILS(MPI_Free_mem(block + 1), MPI_ERR_BASE, "not from MPI_Alloc_mem");
    CHECK_EQUAL(MPI_Free_mem(block), MPI_SUCCESS);
    CHECK_FAILS(MPI_Free_mem(block), MPI_ERR_BASE, "has been freed");
    CHECK_EQUAL(MPI_Free_mem(NULL), MPI_SUCCESS);
}

int main(void)
{
    start_test();
    handlers();

    return_errors();
    every_class_has_a_string();
    added_codes();
    freeing_memory(0);
    freeing_memory(1 << 20);
    CHECK_FAILS(MPI_Init(NULL, NULL), MPI_ERR_OTHER, "has been called already");
    return MPI_Finalize();
}

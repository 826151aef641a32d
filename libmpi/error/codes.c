#include "error/codes.h"

#include "attribute/attribute.h"
#include "procedures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_USER_CODE (MPI_ERR_LASTCODE + 1)

/* A code of the user's. A class is its own class, and an unused place has none. */
struct user_code {
    int class;
    int members; /* codes in this class, besides itself */
    char *text;
};

static struct user_code *user_codes;
static int user_code_count;
static int lowest_unused; /* no place below it is free */

static char *latest_messages[MPI_ERR_ABI + 1];

static struct user_code *user_code(int code)
{
    if (code < FIRST_USER_CODE || code - FIRST_USER_CODE >= user_code_count)
        return NULL;
    return user_codes[code - FIRST_USER_CODE].class ? &user_codes[code - FIRST_USER_CODE] : NULL;
}

const char *error_code_text(int code)
{
    const struct user_code *own = user_code(code);

    if (own)
        return own->text ? own->text : "";
    return error_class_text(code) ? error_class_text(code) : "not an error code";
}

void error_code_remember(int code, const char *message)
{
    if (code > MPI_SUCCESS && code <= MPI_ERR_ABI) {
        free(latest_messages[code]);
        latest_messages[code] = strdup(message);
    }
}

int mpi_error_class(int errorcode, int *errorclass)
{
    const struct user_code *own = user_code(errorcode);

    if (!own && !error_class_text(errorcode))
        return fail(MPI_ERR_ARG, "errorcode is %d, which is not an error code", errorcode);

    *errorclass = own ? own->class : errorcode;
    return MPI_SUCCESS;
}

int mpi_error_string(int errorcode, char *string, int *resultlen)
{
    int code = mpi_error_class(errorcode, &(int){0});

    if (code)
        return code;

    const char *latest = errorcode <= MPI_ERR_ABI ? latest_messages[errorcode] : NULL;
    snprintf(string, MPI_MAX_ERROR_STRING, latest ? "%s (%s)" : "%s%s", error_code_text(errorcode),
             latest ? latest : "");
    *resultlen = (int)strlen(string);
    return MPI_SUCCESS;
}

static bool grow(void)
{
    int count = 2 * user_code_count + 16;
    struct user_code *grown = reallocarray(user_codes, (size_t)count, sizeof *grown);

    if (grown) {
        memset(grown + user_code_count, 0, (size_t)(count - user_code_count) * sizeof *grown);
        user_codes = grown;
        user_code_count = count;
    }
    return grown;
}

/* A class of 0 makes a new class. */
static int add(int class, int *code)
{
    while (lowest_unused < user_code_count && user_codes[lowest_unused].class)
        lowest_unused++;
    if (lowest_unused == user_code_count && !grow())
        return fail_no_memory();

    *code = FIRST_USER_CODE + lowest_unused;
    user_codes[lowest_unused].class = class ? class : *code;
    if (*code > error_last_used_code)
        error_last_used_code = *code;
    return MPI_SUCCESS;
}

int mpi_add_error_class(int *errorclass)
{
    return add(0, errorclass);
}

static bool is_user_class(int code)
{
    return user_code(code) && user_code(code)->class == code;
}

int mpi_add_error_code(int errorclass, int *errorcode)
{
    if (errorclass == MPI_SUCCESS || !(error_class_text(errorclass) || is_user_class(errorclass)))
        return fail(MPI_ERR_ARG, "errorclass is %d, which is not an error class", errorclass);

    int code = add(errorclass, errorcode);
    if (!code && is_user_class(errorclass))
        user_code(errorclass)->members++;
    return code;
}

static int fail_not_added(const char *name, int code, const char *adder)
{
    return fail(MPI_ERR_ARG, "%s is %d, which did not come from %s", name, code, adder);
}

int mpi_add_error_string(int errorcode, const char *string)
{
    struct user_code *own = user_code(errorcode);

    if (!own)
        return fail_not_added("errorcode", errorcode, "MPI_Add_error_class or _code");
    if (strnlen(string, MPI_MAX_ERROR_STRING) == MPI_MAX_ERROR_STRING)
        return fail(MPI_ERR_ARG, "string has over %d characters", MPI_MAX_ERROR_STRING - 1);

    char *text = strdup(string);
    if (!text)
        return fail_no_memory();

    free(own->text);
    own->text = text;
    return MPI_SUCCESS;
}

int mpi_remove_error_string(int errorcode)
{
    struct user_code *own = user_code(errorcode);

    if (!own || !own->text)
        return fail(MPI_ERR_ARG, "errorcode is %d, to which no string has been added", errorcode);

    free(own->text);
    own->text = NULL;
    return MPI_SUCCESS;
}

static int remove_code(const char *name, int code)
{
    struct user_code *own = user_code(code);

    if (own->text || own->members > 0)
        return fail(MPI_ERR_ARG, "%s is %d, whose %s must be removed first", name, code,
                    own->text ? "string" : "codes");

    if (own->class != code && is_user_class(own->class))
        user_code(own->class)->members--;
    own->class = 0;

    if (code - FIRST_USER_CODE < lowest_unused)
        lowest_unused = code - FIRST_USER_CODE;
    while (error_last_used_code > MPI_ERR_LASTCODE && !user_code(error_last_used_code))
        error_last_used_code--;
    return MPI_SUCCESS;
}

int mpi_remove_error_class(int errorclass)
{
    if (!is_user_class(errorclass))
        return fail_not_added("errorclass", errorclass, "MPI_Add_error_class");
    return remove_code("errorclass", errorclass);
}

int mpi_remove_error_code(int errorcode)
{
    if (!user_code(errorcode) || is_user_class(errorcode))
        return fail_not_added("errorcode", errorcode, "MPI_Add_error_code");
    return remove_code("errorcode", errorcode);
}

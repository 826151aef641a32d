/* Fortran's strings have a length, and are padded with blanks. A NULL result has set the scratch's
 * `failed`, unless it stands for a sentinel. */
#ifndef KEEL_FORTRAN_STRINGS_H
#define KEEL_FORTRAN_STRINGS_H

#include "binding/scratch.h"

#include <limits.h>

/* Without the blanks at its end, and at both ends. */
char *label_f2c(struct scratch *scratch, const char *text, size_t length);
char *string_f2c(struct scratch *scratch, const char *text, size_t length);

/* `count` strings, or those before the first blank one for UNTIL_BLANK, and then NULL. */
char **argument_list_f2c(struct scratch *scratch, const char *texts, size_t length, int count);

/* The rows of an array that has `count` of them, each until its first blank string. */
char ***arguments_list_f2c(struct scratch *scratch, const char *texts, size_t length, int count);

/* For a result of at most `limit` characters. If the call stores none, `to` is left as it is. */
static inline size_t room_for_string(int limit)
{
    return limit > 0 ? (size_t)limit + 1 : 1;
}

char *string_to_fill(struct scratch *scratch, size_t room);
void string_c2f(const char *string, size_t room, char *to, size_t length);

/* C's sizes of strings count the terminator. Zero asks for the size in both languages. */
static inline int size_f2c(int size)
{
    return size + (size > 0 && size < INT_MAX);
}

static inline int size_c2f(int size)
{
    return size - (size > 0);
}

#endif

/* The names that users give to objects. */
#ifndef KEEL_BASE_NAME_H
#define KEEL_BASE_NAME_H

#include <mpi.h>

#include <string.h>

/* Keeps what fits, less trailing spaces, as the standard says. */
static inline void name_set(char name[MPI_MAX_OBJECT_NAME], const char *text)
{
    size_t length = strnlen(text, MPI_MAX_OBJECT_NAME - 1);

    while (length > 0 && text[length - 1] == ' ')
        length--;
    memcpy(name, text, length);
    name[length] = '\0';
}

#endif

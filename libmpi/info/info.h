/* Info objects: pairs of strings, in the order in which their keys were first set. */
#ifndef KEEL_INFO_INFO_H
#define KEEL_INFO_INFO_H

#include "base/object.h"

#include <mpi.h>

struct info_pair {
    const char *key;
    const char *value;
};

struct info {
    struct object object;
    int count;
    int capacity;
    struct info_pair *pairs; /* a key and its value share one allocation */
};

extern struct object_class info_class;

/* A new object with copies of these pairs. One with a NULL value is left out. */
int info_new(const struct info_pair *pairs, int count, struct info **result);

/* NULL if the key is not set, or if `info` is NULL. */
const char *info_get(const struct info *info, const char *key);

/* The value of "mpi_memory_alloc_kinds", for any object. */
#define MEMORY_KINDS                                                                               \
    {                                                                                              \
        "mpi_memory_alloc_kinds", "mpi,system"                                                     \
    }

/* Fills MPI_INFO_ENV, once the job is known. */
int info_describe_environment(int argc, char *const argv[], const char *thread_level);

/* Gives a string as MPI_Info_get_string does: what fits, and the room that all of it needs. */
int give_string(const char *text, const char *name, int *length, char *buffer);

#endif

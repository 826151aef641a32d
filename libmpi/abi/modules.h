/* Definitions for what another MPI's `mpi` module has a program call, beyond mpif.h's procedures.
 */
#ifndef KEEL_ABI_MODULES_H
#define KEEL_ABI_MODULES_H

#include "binding/binding.h"

/* Defines sizeof_TYPE, which is MPI_Sizeof for that type. */
#define SIZEOF(type, bytes)                                                                        \
    static void sizeof_##type(UNUSED void *x, int *size, int *ierror)                              \
    {                                                                                              \
        *size = (bytes);                                                                           \
        if (ierror)                                                                                \
            *ierror = MPI_SUCCESS;                                                                 \
    }

static int are_equal(const int *one, const int *other)
{
    return *one == *other;
}

static int differ(const int *one, const int *other)
{
    return *one != *other;
}

/* The operators == and /= of a derived type for handles. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a string */
#define COMPARISONS(type, start, equal, unequal)                                                   \
    ALIAS(are_equal, type##_equal, start #type equal);                                             \
    ALIAS(differ, type##_unequal, start #type unequal)
/* NOLINTEND(bugprone-macro-parentheses) */

#define ALL_COMPARISONS(start, equal, unequal)                                                     \
    COMPARISONS(comm, start, equal, unequal);                                                      \
    COMPARISONS(datatype, start, equal, unequal);                                                  \
    COMPARISONS(errhandler, start, equal, unequal);                                                \
    COMPARISONS(file, start, equal, unequal);                                                      \
    COMPARISONS(group, start, equal, unequal);                                                     \
    COMPARISONS(info, start, equal, unequal);                                                      \
    COMPARISONS(message, start, equal, unequal);                                                   \
    COMPARISONS(op, start, equal, unequal);                                                        \
    COMPARISONS(request, start, equal, unequal);                                                   \
    COMPARISONS(session, start, equal, unequal);                                                   \
    COMPARISONS(win, start, equal, unequal)

#endif

/* Definitions for the symbols that other MPIs have beyond the standard. Programs that bind all
 * their symbols as they load need each one, even if they never call it. */
#ifndef KEEL_ABI_EXTENSIONS_H
#define KEEL_ABI_EXTENSIONS_H

#include "binding/binding.h"

/* Raises MPI_ERR_UNSUPPORTED_OPERATION, on the communicator if it is one. */
int refuse_extension(const char *function, MPI_Comm comm);

/* A caller's further arguments do no harm in any calling convention of these interfaces. */
#define UNSUPPORTED(name)                                                                          \
    EXPORTED int name(void)                                                                        \
    {                                                                                              \
        return refuse_extension(#name, MPI_COMM_NULL);                                             \
    }                                                                                              \
    ALIAS(name, profiled_##name, "P" #name);

#define UNSUPPORTED_ON_COMM(name)                                                                  \
    EXPORTED int name(MPI_Comm comm)                                                               \
    {                                                                                              \
        return refuse_extension(#name, comm);                                                      \
    }                                                                                              \
    ALIAS(name, profiled_##name, "P" #name);

/* The library of MPI-2's C++ bindings calls these to have callbacks called in its own way. It would
 * ignore an error, so they end the job. */
_Noreturn void refuse_cxx_callback(void);

#define CXX_HOOK(name)                                                                             \
    EXPORTED void name(void)                                                                       \
    {                                                                                              \
        refuse_cxx_callback();                                                                     \
    }

/* A question whose answer is no. */
#define ABSENT_FEATURE(name)                                                                       \
    EXPORTED int name(void)                                                                        \
    {                                                                                              \
        return false;                                                                              \
    }

#define COPYING_CALLBACK(name)                                                                     \
    EXPORTED int name(UNUSED MPI_Comm comm, UNUSED int key, UNUSED void *extra_state, void *value, \
                      void *copy, int *wanted)                                                     \
    {                                                                                              \
        *(void **)copy = value;                                                                    \
        *wanted = true;                                                                            \
        return MPI_SUCCESS;                                                                        \
    }

#endif

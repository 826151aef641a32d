/* Handles that are integers: MPICH's in C and Fortran, and Open MPI's in Fortran. A user's is the
 * native one with its class's tag, and the predefined ones are in generated tables. */
#ifndef KEEL_ABI_INTEGERS_H
#define KEEL_ABI_INTEGERS_H

#include "binding/bridge.h"

extern __attribute__((visibility("hidden"))) const int integer_of_native[PREDEFINED_LIMIT];

static inline int export_integer(unsigned tag, native_handle native)
{
    return (uintptr_t)native < PREDEFINED_LIMIT ? integer_of_native[native] : (int)(native + tag);
}

#endif

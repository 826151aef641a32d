/* Handles that are integers: MPICH's in C and Fortran, and Open MPI's in Fortran. A user's is the
 * native one with its class's tag, and the predefined ones are in generated tables. */
#ifndef KEEL_ABI_INTEGERS_H
#define KEEL_ABI_INTEGERS_H

#include "binding/bridge.h"

/* No two predefined handles of a class agree in their low seven and their top two bits. */
#define INTEGER_SLOT(integer) (((integer)&0x7f) | ((integer) >> 30 << 7))
#define INTEGER_SLOTS 512

#pragma GCC visibility push(hidden)

extern const struct predefined {
    unsigned integer;
    unsigned native;
} by_integer[CLASS_COUNT][INTEGER_SLOTS];

extern const int integer_of_native[PREDEFINED_LIMIT];

#pragma GCC visibility pop

/* What is no handle becomes none in Keel either, and if possible keeps its value for the message.
 */
static inline native_handle import_integer(enum handle_class of, unsigned tag, unsigned integer)
{
    const struct predefined *predefined = &by_integer[of][INTEGER_SLOT(integer)];

    if (integer - (tag + FIRST_HANDLE) < HANDLE_LIMIT - FIRST_HANDLE)
        return integer - tag;
    if (likely(predefined->integer == integer))
        return predefined->native;
    return integer < HANDLE_LIMIT ? 0 : integer;
}

static inline int export_integer(unsigned tag, native_handle native)
{
    return (uintptr_t)native < PREDEFINED_LIMIT ? integer_of_native[native] : (int)(native + tag);
}

#endif

/* Byte handling for hot paths. */
#ifndef KEEL_BYTES_H
#define KEEL_BYTES_H

#include <string.h>

/* Copies between `width` and twice `width` bytes, as two moves that may overlap. */
static inline void keel_copy_ends(char *to, const char *from, size_t size, size_t width)
{
    memcpy(to, from, width);
    memcpy(to + size - width, from + size - width, width);
}

/* memcpy, without the call for the few bytes of a small message. Pointers may be NULL if the size
 * is 0. */
static inline void keel_copy(void *to, const void *from, size_t size)
{
    if (size - 8 <= 8)
        keel_copy_ends(to, from, size, 8);
    else if (size > 32)
        memcpy(to, from, size);
    else if (size > 16)
        keel_copy_ends(to, from, size, 16);
    else if (size >= 4)
        keel_copy_ends(to, from, size, 4);
    else if (size >= 2)
        keel_copy_ends(to, from, size, 2);
    else if (size == 1)
        memcpy(to, from, 1);
}

#endif

/* Byte handling for hot paths. */
#ifndef KEEL_BYTES_H
#define KEEL_BYTES_H

#include <stdint.h>
#include <string.h>

/* From this size on, glibc's memcpy may use the processor's string instruction. */
#define KEEL_LONG_COPY 2048

#if defined(__x86_64__)

static inline __attribute__((always_inline)) void keel_copy_line(char *to, const char *from)
{
    typedef char half __attribute__((vector_size(32), aligned(1), may_alias));
    half first = ((const half *)from)[0];
    half second = ((const half *)from)[1];

    ((half *)to)[0] = first;
    ((half *)to)[1] = second;
}

/* Whole lines of the destination, in two streams, which keeps more cache misses under way. */
__attribute__((target("avx2"), unused)) static void keel_copy_by_vectors(char *to, const char *from,
                                                                         size_t size)
{
    size_t start = 64 - (uintptr_t)to % 64;
    size_t half = (size - start) / 128 * 64;

    keel_copy_line(to, from);
    for (size_t at = start; at < start + half; at += 64) {
        keel_copy_line(to + at, from + at);
        keel_copy_line(to + half + at, from + half + at);
    }
    keel_copy_line(to + size - 128, from + size - 128);
    keel_copy_line(to + size - 64, from + size - 64);
}

/* That instruction overwrites a line without fetching it, which suits memory that another core has
 * read. But on Zen 3 and 4 it is ten times slower at some alignments, among them malloc's. */
static inline void keel_copy_long(void *to, const void *from, size_t size)
{
    if (__builtin_cpu_is("amdfam19h") && __builtin_cpu_supports("avx2"))
        keel_copy_by_vectors(to, from, size);
    else
        memcpy(to, from, size);
}

#else

static inline void keel_copy_long(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
}

#endif

/* Copies between `width` and twice `width` bytes, as two moves that may overlap. */
static inline __attribute__((always_inline)) void keel_copy_ends(char *to, const char *from,
                                                                 size_t size, size_t width)
{
    memcpy(to, from, width);
    memcpy(to + size - width, from + size - width, width);
}

#define KEEL_SHORT_COPY 32

/* memcpy for at most KEEL_SHORT_COPY bytes, with no call. Pointers may be NULL if the size is 0. */
static inline __attribute__((always_inline)) void keel_copy_short(void *to, const void *from,
                                                                  size_t size)
{
    if (__builtin_expect(size - 8 <= 8, 1))
        keel_copy_ends(to, from, size, 8);
    else if (size > 16)
        keel_copy_ends(to, from, size, 16);
    else if (size >= 4)
        keel_copy_ends(to, from, size, 4);
    else if (size >= 2)
        keel_copy_ends(to, from, size, 2);
    else if (size == 1)
        memcpy(to, from, 1);
}

/* The same for any size. */
static inline __attribute__((always_inline)) void keel_copy(void *to, const void *from, size_t size)
{
    if (size <= KEEL_SHORT_COPY)
        keel_copy_short(to, from, size);
    else if (size < KEEL_LONG_COPY)
        memcpy(to, from, size);
    else
        keel_copy_long(to, from, size);
}

#endif

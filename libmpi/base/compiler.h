/* Hints to the compiler and the processor. */
#ifndef KEEL_BASE_COMPILER_H
#define KEEL_BASE_COMPILER_H

#include <stddef.h>

/* The usual nine in ten would make the end of a long row of checks look rare. */
#define likely(condition) __builtin_expect_with_probability(!!(condition), 1, 0.999)
#define unlikely(condition) __builtin_expect_with_probability(!!(condition), 0, 0.999)

/* Hot entry points inline all that they call, but for these: rare paths, and merely long ones.
 * GCC's own `cold` is of no use here, since it spreads to an entry point's successful end. */
#define COLD __attribute__((noinline))
#define OUT_OF_LINE __attribute__((noinline))

#define HOT __attribute__((flatten))
#define INLINED inline __attribute__((always_inline))

#define UNUSED __attribute__((unused))
#define EXPORTED __attribute__((visibility("default")))

/* Linkers warn if a program's common block is aligned more strictly than its definition. */
#define COMMON_BLOCK EXPORTED __attribute__((aligned(64)))

/* Marks an error code as one, so that a failed check has no way back to burden the hot path. */
static inline int surely_failed(int code)
{
    if (!code)
        __builtin_unreachable();
    return code;
}

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif

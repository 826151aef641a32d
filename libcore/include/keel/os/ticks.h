/* The cheapest clock there is. Its rate is steady but unknown: measure it against another. */
#ifndef KEEL_OS_TICKS_H
#define KEEL_OS_TICKS_H

#include <stdint.h>
#include <time.h>

static inline int64_t keel_os_ticks(void)
{
#if defined(__x86_64__) || defined(__i386__)
    return (int64_t)__builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    int64_t ticks;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
#endif
}

#endif

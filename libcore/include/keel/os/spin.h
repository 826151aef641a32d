/* The processor's hint for loops that spin. */
#ifndef KEEL_OS_SPIN_H
#define KEEL_OS_SPIN_H

static inline void keel_os_spin_pause(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

#endif

/* System calls without a C library, on x86-64 and AArch64. */
#ifndef KEEL_REDIRECT_KERNEL_H
#define KEEL_REDIRECT_KERNEL_H

long call_kernel(long number, long first, long second, long third);

#endif

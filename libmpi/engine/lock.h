/* The one lock, which guards all of libmpi. It is not recursive.
 *
 * It is biased to a thread that keeps taking it: that thread only sets a flag of its own, and any
 * other pays to take the bias away. Release it around a user's callback. */
#ifndef KEEL_ENGINE_LOCK_H
#define KEEL_ENGINE_LOCK_H

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>

struct lock_user {
    atomic_bool biased;
    atomic_bool inside; /* holds the lock by its bias, or is about to find out that it has none */
};

extern _Thread_local struct lock_user lock_user __attribute__((tls_model("initial-exec")));

COLD void lock_slowly(void);
COLD void unlock_slowly(void);
COLD void lock_pass_around(void);

/* Lets threads earn the bias from now on. Asymmetric fences must work. */
void lock_allow_bias(void);

static inline bool lock_is_biased(void)
{
    return atomic_load_explicit(&lock_user.biased, memory_order_relaxed);
}

static inline void lock(void)
{
    atomic_store_explicit(&lock_user.inside, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    if (unlikely(!lock_is_biased()))
        lock_slowly();
}

static inline void unlock(void)
{
    if (likely(atomic_load_explicit(&lock_user.inside, memory_order_relaxed)))
        atomic_store_explicit(&lock_user.inside, false, memory_order_release);
    else
        unlock_slowly();
}

/* For loops that hold the lock: lets any other thread that wants it have a turn. */
static inline void lock_share(void)
{
    if (unlikely(!lock_is_biased()))
        lock_pass_around();
}

#endif

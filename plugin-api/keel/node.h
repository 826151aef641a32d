/* What a transport or a collective plugin needs to work with the other ranks of its node. */
#ifndef KEEL_NODE_H
#define KEEL_NODE_H

#include <keel/arena.h>

#include <stdatomic.h>

/* A rank sets `asleep` before its last look for work. */
struct keel_sleeper {
    _Alignas(2 * KEEL_CACHE_LINE) _Atomic uint32_t asleep;
};

struct keel_node {
    size_t size;

    const struct keel_arena *arena;
    bool crowded; /* the ranks outnumber their cores; the same on a node, and set after opening */

    /* A rare path calls `heavy_fence`, which pairs with every rank's keel_light_fence. */
    bool needs_fence;
    void (*heavy_fence)(void);

    /* For keel_wake. */
    struct keel_sleeper *sleepers;
    void (*ring)(int local_rank);

    /* Asks a rank's helper thread to make progress, should the rank itself be computing. */
    void (*nudge)(int local_rank);

    /* Copies from another rank's private memory. The system may refuse this, at any time. */
    bool (*read_memory)(int local_rank, void *to, uint64_t from, size_t size);
};

/* For each turn of a loop that polls shared memory. Without it, a reader takes a line back before
 * its writer has stored to it. */
static inline void keel_spin_pause(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

/* Orders a store before a load. It is free where the system lets `heavy_fence` do all the work. */
static inline void keel_light_fence(const struct keel_node *node)
{
    if (__builtin_expect(node->needs_fence, false))
        atomic_thread_fence(memory_order_seq_cst);
    else
        atomic_signal_fence(memory_order_seq_cst);
}

/* Call this after each store to shared memory that the given rank may be waiting for. Either the
 * sleeper sees the store, or this sees the sleeper. */
static inline void keel_wake(const struct keel_node *node, int local_rank)
{
    keel_light_fence(node);
    if (__builtin_expect(
            atomic_load_explicit(&node->sleepers[local_rank].asleep, memory_order_relaxed), 0))
        node->ring(local_rank);
}

#endif

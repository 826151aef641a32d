/* Copying into memory that another core will read next.
 *
 * Between cores that share a cache, plain stores are fastest. Between distant ones, stores that
 * bypass the cache are twice as fast. No topology tells which it is, since a virtual machine's
 * cores move; so a courier now and then times one copy each way. */
#ifndef KEEL_COURIER_H
#define KEEL_COURIER_H

#include <keel/bytes.h>

#include <stdbool.h>

/* All zero at first. */
struct keel_courier {
    uint32_t copies;
    uint32_t plain_cost; /* in the latest trial: ticks for each 1,024 bytes */
    int votes;           /* for bypassing */
};

#define KEEL_COURIER_LEAST 2048
#define KEEL_COURIER_TRIAL_EVERY 512
#define KEEL_COURIER_VOTES 3

static inline bool keel_courier_bypasses(const struct keel_courier *courier)
{
    return courier->votes > KEEL_COURIER_VOTES / 2;
}

static inline bool keel_courier_is_on_trial(const struct keel_courier *courier)
{
    return courier->copies % KEEL_COURIER_TRIAL_EVERY >= KEEL_COURIER_TRIAL_EVERY - 2;
}

/* Whether bytes that can be made in place had better be. If so, that counts as a copy. */
static inline bool keel_courier_stands_aside(struct keel_courier *courier, size_t size)
{
    if (size < KEEL_COURIER_LEAST)
        return true;
    if (keel_courier_bypasses(courier) || keel_courier_is_on_trial(courier))
        return false;

    courier->copies++;
    return true;
}

#if defined(__x86_64__)

#include <x86intrin.h>

__attribute__((target("avx2"), unused)) static void keel_copy_past_cache(char *to, const char *from,
                                                                         size_t size)
{
    size_t at = -(uintptr_t)to % 64;

    memcpy(to, from, at);
    for (; at + 64 <= size; at += 64) {
        const __m256i_u *line = (const __m256i_u *)(from + at);

        _mm256_stream_si256((__m256i *)(to + at), _mm256_loadu_si256(line));
        _mm256_stream_si256((__m256i *)(to + at) + 1, _mm256_loadu_si256(line + 1));
    }
    memcpy(to + at, from + at, size - at);
    _mm_sfence();
}

/* Bypassing costs the reader too, so it must win clearly. */
static inline void keel_courier_vote(struct keel_courier *courier, uint32_t bypassing_cost)
{
    bool wins = bypassing_cost + bypassing_cost / 8 < courier->plain_cost;

    if (wins ? courier->votes < KEEL_COURIER_VOTES : courier->votes > 0)
        courier->votes += wins ? 1 : -1;
}

__attribute__((noinline, unused)) static void
keel_courier_copy_long(struct keel_courier *courier, char *to, const char *from, size_t size)
{
    bool is_trial = keel_courier_is_on_trial(courier);
    uint32_t turn = courier->copies++;
    bool bypass = is_trial ? turn % 2 : keel_courier_bypasses(courier);
    uint64_t start = is_trial ? __rdtsc() : 0;

    if (bypass && __builtin_cpu_supports("avx2"))
        keel_copy_past_cache(to, from, size);
    else
        keel_copy_long(to, from, size);
    if (!is_trial)
        return;

    _mm_mfence();
    uint32_t cost = (uint32_t)((__rdtsc() - start) * 1024 / size);
    if (bypass)
        keel_courier_vote(courier, cost);
    else
        courier->plain_cost = cost;
}

#else
#define keel_courier_copy_long(courier, to, from, size)                                            \
    ((courier)->copies++, (void)memcpy(to, from, size))
#endif

/* A buffer this long leaves the caches anyway, so its lines need not be read before they are
 * written. */
#define KEEL_BEYOND_CACHES ((size_t)6 << 20)

/* Copies one piece of a buffer of `whole` bytes. */
static inline void keel_copy_piece(void *to, const void *from, size_t size, size_t whole)
{
#if defined(__x86_64__)
    if (whole >= KEEL_BEYOND_CACHES && size >= KEEL_COURIER_LEAST &&
        __builtin_cpu_supports("avx2")) {
        keel_copy_past_cache(to, from, size);
        return;
    }
#endif
    (void)whole;
    keel_copy(to, from, size);
}

static inline void keel_courier_copy(struct keel_courier *courier, void *to, const void *from,
                                     size_t size)
{
    if (size < KEEL_COURIER_LEAST)
        keel_copy(to, from, size);
    else
        keel_courier_copy_long(courier, to, from, size);
}

#endif

#include "kvs/checks.h"

#include <string.h>

/* Keys begin alike, and hold what a protocol of text would have to escape. */
struct sample make_sample(int rank, int number)
{
    struct sample sample = {.seed = scramble((uint64_t)rank, (uint64_t)number)};

    snprintf(sample.key, sizeof sample.key, "a key=;%%%d", number);
    if (number == 2 || number == 3) {
        memset(sample.key, 'k', KEEL_KEY_LIMIT);
        sample.key[KEEL_KEY_LIMIT - 1] = (char)('0' + number);
    }

    sample.size = number == 0 ? 0 : number == 1 ? KEEL_VALUE_LIMIT : 1 + sample.seed % 200;
    fill_bytes(sample.value, sample.size, sample.seed);
    return sample;
}

void verify_sample(int rank, int number, const void *value, size_t size)
{
    struct sample sample = make_sample(rank, number);

    expect(value, "rank %d's value of %zu bytes, under a key of %zu, is not found", rank,
           sample.size, strlen(sample.key));
    expect(size == sample.size, "rank %d's value of %zu bytes comes back with %zu", rank,
           sample.size, size);
    expect(first_wrong_byte(value, size, sample.seed) == size,
           "rank %d's value of %zu bytes comes back changed", rank, size);
}

static void check_table(void)
{
    const struct keel_kvs *kvs = load_plugin();

    expect(kvs->store || kvs->exchange, "it sets neither store nor exchange");
    expect(!kvs->store || !kvs->exchange, "it sets both store and exchange");
}

const struct check kvs_checks[] = {
    {"load", "the plugin loads, and its table is whole", check_table, ALONE, .is_basic = true},

    {"values", "the store copies values, and finds each by its rank and key", check_values, IN_JOB,
     .is_basic = true},
    {"replacing", "a value takes the place of an older one", check_replacing, .stage = IN_JOB},
    {"sharing", "a shared store gives each rank what the others of its node put", check_sharing,
     .stage = IN_JOB},
    {"serving", "a job's ranks learn each other's values through it", check_serving,
     .stage = IN_JOB},

    {"stranger", "without its launcher, join asks to try another", check_stranger, .stage = ALONE},
    {"join", "the ranks learn their places, and agree on them", check_join, AS_GUEST,
     .is_basic = true},
    {"fetch", "each fetch is answered once, with what was published", check_fetch,
     .stage = AS_GUEST},
    {"fence", "a fence waits for all ranks, time after time", check_fence, .stage = AS_GUEST},

    {"tools", "the tool server opens, never blocks, and closes", check_tools, .stage = ALONE},
    {0},
};

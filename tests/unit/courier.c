/* A courier copies exactly the bytes that it is given, whichever way it is set on.
 *
 * unit:
 */
#include <keel/courier.h>

#include <assert.h>

#define LONGEST ((size_t)3 * KEEL_COURIER_LEAST)
#define MARGIN 128

static size_t random_below(size_t limit)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1;
    return (state >> 33) % limit;
}

int main(void)
{
    static char from[LONGEST + MARGIN];
    static char to[LONGEST + MARGIN];
    static char expected[LONGEST + MARGIN];
    struct keel_courier courier = {0};

    for (size_t i = 0; i < sizeof from; i++)
        from[i] = (char)random_below(128);

    for (int round = 0; round < 4000; round++) {
        size_t size = random_below(round % 4 ? LONGEST : (size_t)2 * KEEL_SHORT_COPY);
        size_t source = random_below(MARGIN);
        size_t target = random_below(MARGIN);

        courier.votes = (int)random_below(KEEL_COURIER_VOTES + 1);
        keel_courier_copy(&courier, to + target, from + source, size);
        memcpy(expected + target, from + source, size);

        assert(memcmp(to, expected, sizeof to) == 0);
        assert(courier.votes >= 0 && courier.votes <= KEEL_COURIER_VOTES);
    }
    return 0;
}

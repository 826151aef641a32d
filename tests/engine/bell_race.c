/* The real doorbells under stress. Two processes pass a turn back and forth, and each goes to sleep
 * the moment that it is not its turn, so that every pass races a sleep. A lost wake-up hangs. */
#include "engine/bell.h"

#include <assert.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TURNS = 100000,
    PAGE = 4096
};

static struct shared {
    atomic_int opened;
    _Alignas(KEEL_CACHE_LINE) atomic_int turn;
} * shared;

static struct keel_node node;

static uint64_t area(const char *name, size_t size)
{
    assert(name && size <= PAGE);
    return PAGE;
}

static bool is_turn(int turn)
{
    return atomic_load_explicit(&shared->turn, memory_order_acquire) == turn;
}

static void sleep_until_turn(int turn)
{
    struct pollfd bell = {bell_descriptor(BELL_WAITER), POLLIN, 0};

    while (!is_turn(turn)) {
        bell_expect(true);
        node.heavy_fence();
        if (!is_turn(turn))
            poll(&bell, 1, -1);
        bell_expect(false);
        bell_drain(BELL_WAITER);
    }
}

int main(void)
{
    shared =
        mmap(NULL, 2 * (size_t)PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert(shared != MAP_FAILED);

    pid_t child = fork();
    int self = child == 0;
    struct keel_arena arena = {
        .base = (char *)shared, .local_rank = self, .local_size = 2, .area = area};
    struct keel_error error;

    assert(child >= 0 && bells_open(&arena, &node, &error));
    for (shared->opened++; shared->opened < 2;)
        usleep(100);

    for (int turn = self; turn < TURNS; turn += 2) {
        /* The delay sweeps across the moment at which the other's store lands. */
        for (volatile int spin = turn * 7 % 400; spin > 0 && !is_turn(turn); spin--)
            continue;
        sleep_until_turn(turn);
        atomic_store_explicit(&shared->turn, turn + 1, memory_order_release);
        keel_wake(&node, !self);
    }

    int status = 0;
    if (child)
        assert(waitpid(child, &status, 0) == child && is_turn(TURNS));
    return status;
}

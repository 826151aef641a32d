/* On every kind of window, locks exclude and atomics lose nothing, while the target is outside MPI
 * until the others have finished.
 * ranks: 2 5
 */
#include "windows.h"

#include <signal.h>
#include <unistd.h>

enum {
    ROUNDS = 100,
    BULK = 200000
};
enum {
    GUARDED,
    TICKETS,
    SWAPPED,
    FIRST_OF_BULK
};

static int bulk[BULK];

static void increment_under_lock(const struct window *window)
{
    MPI_Aint at = displacement(window, 0, GUARDED);
    int value;

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window->win);
    MPI_Get(&value, 1, MPI_INT, 0, at, 1, MPI_INT, window->win);
    MPI_Win_flush(0, window->win);
    value++;
    MPI_Put(&value, 1, MPI_INT, 0, at, 1, MPI_INT, window->win);
    MPI_Win_unlock(0, window->win);
}

static void increment_atomically(const struct window *window)
{
    int old = 0;
    int guess;

    MPI_Win_lock_all(0, window->win);
    MPI_Fetch_and_op(&(int){1}, &guess, MPI_INT, 0, displacement(window, 0, TICKETS), MPI_SUM,
                     window->win);
    MPI_Win_flush_local_all(window->win);
    do {
        guess = old;
        MPI_Compare_and_swap(&(int){guess + 1}, &guess, &old, MPI_INT, 0,
                             displacement(window, 0, SWAPPED), window->win);
        MPI_Win_flush_all(window->win);
    } while (old != guess);
    MPI_Win_unlock_all(window->win);
}

static void put_and_get_much(const struct window *window)
{
    MPI_Aint at = displacement(window, 0, FIRST_OF_BULK);

    fill_pattern(bulk, sizeof bulk, (uint64_t)rank);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window->win);
    MPI_Put(bulk, BULK, MPI_INT, 0, at, BULK, MPI_INT, window->win);
    MPI_Win_flush(0, window->win);

    memset(bulk, 0, sizeof bulk);
    MPI_Get(bulk, BULK, MPI_INT, 0, at, BULK, MPI_INT, window->win);
    MPI_Win_unlock(0, window->win);
    CHECK(has_pattern(bulk, sizeof bulk, (uint64_t)rank));
}

int main(void)
{
    int target_pid = getpid();
    sigset_t finished;

    /* Real-time signals queue up. */
    sigemptyset(&finished);
    sigaddset(&finished, SIGRTMIN);
    sigprocmask(SIG_BLOCK, &finished, NULL);
    start_test();
    MPI_Bcast(&target_pid, 1, MPI_INT, 0, MPI_COMM_WORLD);

    for (enum kind kind = 0; kind < KINDS; kind++) {
        struct window window = open_window(kind, FIRST_OF_BULK + BULK);

        for (int round = 0; rank != 0 && round < ROUNDS; round++) {
            increment_under_lock(&window);
            increment_atomically(&window);
        }
        if (rank != 0) {
            put_and_get_much(&window);
            kill(target_pid, SIGRTMIN);
        }
        for (int other = 1; rank == 0 && other < size; other++)
            CHECK_EQUAL(sigwait(&finished, &(int){0}), 0);

        MPI_Win_sync(window.win);
        for (int counter = 0; rank == 0 && counter < FIRST_OF_BULK; counter++)
            CHECK_EQUAL(window.memory[counter], (size - 1) * ROUNDS);
        close_window(&window);
    }
    return MPI_Finalize();
}

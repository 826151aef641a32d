/* Windows of ints, of every kind. */
#ifndef KEEL_TESTS_WINDOWS_H
#define KEEL_TESTS_WINDOWS_H

#include "check.h"

enum kind {
    ON_HEAP,
    ON_ALLOC_MEM,
    ALLOCATED,
    SHARED,
    DYNAMIC,
    KINDS
};

struct window {
    enum kind kind;
    MPI_Win win;
    int *memory;
    MPI_Aint *addresses; /* of each rank's memory, in a dynamic one */
};

static inline bool all_share_memory(void)
{
    MPI_Comm node;
    int members;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &members);
    MPI_Comm_free(&node);
    return members == size;
}

/* Zeroed. Where ranks share no memory, an allocated window stands in for a shared one. */
static inline struct window open_window(enum kind kind, int count)
{
    MPI_Aint bytes = (MPI_Aint)count * (MPI_Aint)sizeof(int);
    struct window window = {.kind = kind};

    if (kind == ON_ALLOC_MEM)
        MPI_Alloc_mem(bytes + 100000, MPI_INFO_NULL, &window.memory);
    else if (kind == ON_HEAP || kind == DYNAMIC)
        window.memory = allocate((size_t)bytes);

    if (kind == DYNAMIC) {
        window.addresses = allocate((size_t)size * sizeof(MPI_Aint));
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window.win);
        MPI_Win_attach(window.win, window.memory, bytes);
        MPI_Get_address(window.memory, &window.addresses[rank]);
        MPI_Allgather(MPI_IN_PLACE, 1, MPI_AINT, window.addresses, 1, MPI_AINT, MPI_COMM_WORLD);
    } else if (window.memory) {
        MPI_Win_create(window.memory, bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD,
                       &window.win);
    } else {
        (kind == SHARED && all_share_memory() ? MPI_Win_allocate_shared : MPI_Win_allocate)(
            bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window.memory, &window.win);
    }

    CHECK(window.memory != NULL);
    memset(window.memory, 0, (size_t)bytes);
    MPI_Barrier(MPI_COMM_WORLD);
    return window;
}

static inline MPI_Aint displacement(const struct window *window, int target, int index)
{
    return window->addresses ? window->addresses[target] + index * (MPI_Aint)sizeof(int) : index;
}

static inline void close_window(struct window *window)
{
    if (window->kind == DYNAMIC) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_detach(window->win, window->memory);
    }
    CHECK_EQUAL(MPI_Win_free(&window->win), MPI_SUCCESS);

    if (window->kind == ON_ALLOC_MEM)
        MPI_Free_mem(window->memory);
    else if (window->kind == ON_HEAP || window->kind == DYNAMIC)
        free(window->memory);
    free(window->addresses);
}

#endif

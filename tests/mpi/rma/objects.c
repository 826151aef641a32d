/* Windows as objects: shared memory, attributes, hints, errors, and staying flat.
 * ranks: 1 3
 */
#include "footprint.h"
#include "windows.h"

#define WORLD MPI_COMM_WORLD

static int heard;
static int deleted;

static void hear(MPI_Win *win, int *code, ...) /* NOLINT(readability-non-const-parameter) */
{
    CHECK(*win != MPI_WIN_NULL);
    heard = *code;
}

static int count_deletion(MPI_Win win, int key, void *value, void *extra)
{
    (void)win, (void)key, (void)extra;
    deleted += *(int *)value;
    return MPI_SUCCESS;
}

/* Rank r has r ints, and each part follows the one before. */
static void shared_memory(void)
{
    MPI_Aint bytes;
    MPI_Win win;
    int *own;
    int *first;
    int unit;

    int code =
        MPI_Win_allocate_shared(rank * (MPI_Aint)sizeof(int), 4, MPI_INFO_NULL, WORLD, &own, &win);
    if (!all_share_memory()) {
        CHECK_FAILS(code, MPI_ERR_RMA_SHARED, "shares no memory");
        return;
    }

    for (int i = 0; i < rank; i++)
        own[i] = rank;
    MPI_Win_fence(0, win);
    MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &first);
    CHECK(unit == 4 && bytes == (size > 1 ? 4 : 0));
    CHECK(size < 3 || (first[0] == 1 && first[1] == 2 && first[2] == 2));
    MPI_Win_free(&win);

    CHECK_FAILS(MPI_Win_allocate_shared((MPI_Aint)1 << 50, 1, MPI_INFO_NULL, WORLD, &own, &win),
                MPI_ERR_NO_MEM, rank == 0 ? "more than can be had" : "has failed on rank 0");
}

static void attributes(const struct window *window)
{
    static int five = 5;
    MPI_Aint *bytes;
    void *base;
    int *value;
    int found;
    int key;

    MPI_Win_get_attr(window->win, MPI_WIN_BASE, &base, &found);
    MPI_Win_get_attr(window->win, MPI_WIN_SIZE, &bytes, &found);
    MPI_Win_get_attr(window->win, MPI_WIN_CREATE_FLAVOR, &value, &found);
    CHECK(base == window->memory && *bytes == 40 && *value == MPI_WIN_FLAVOR_ALLOCATE);

    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &key, NULL);
    MPI_Win_set_attr(window->win, key, &five);
    MPI_Win_delete_attr(window->win, key);
    MPI_Win_get_attr(window->win, key, &value, &found);
    CHECK(!found && deleted == 5);
    MPI_Win_set_attr(window->win, key, &five);
    MPI_Win_free_keyval(&key);
}

static void descriptions(MPI_Win win)
{
    char text[MPI_MAX_OBJECT_NAME];
    MPI_Group group;
    MPI_Info info;
    int number;

    MPI_Win_set_name(win, "halo");
    MPI_Win_get_name(win, text, &number);
    CHECK(number == 4 && strcmp(text, "halo") == 0);

    MPI_Win_get_group(win, &group);
    MPI_Group_rank(group, &number);
    CHECK_EQUAL(number, rank);
    MPI_Group_free(&group);

    MPI_Info_create(&info);
    MPI_Info_set(info, "accumulate_ordering", "none");
    MPI_Win_set_info(win, info);
    MPI_Info_free(&info);
    MPI_Win_get_info(win, &info);
    MPI_Info_get(info, "accumulate_ordering", sizeof text - 1, text, &number);
    CHECK(number && strcmp(text, "none") == 0);
    MPI_Info_free(&info);
}

static void errors(MPI_Win win)
{
    int next = (rank + 1) % size;
    MPI_Errhandler handler;
    int values[2] = {0};

    MPI_Win_create_errhandler(hear, &handler);
    CHECK_FAILS(MPI_Comm_set_errhandler(WORLD, handler), MPI_ERR_ERRHANDLER, "made for a window");
    MPI_Win_set_errhandler(win, handler);
    MPI_Errhandler_free(&handler);
    MPI_Win_call_errhandler(win, MPI_ERR_IO);
    CHECK_EQUAL(heard, MPI_ERR_IO);

    CHECK_FAILS(MPI_Put(values, 1, MPI_INT, next, 0, 1, MPI_INT, win), MPI_ERR_RMA_SYNC,
                "no fence");
    CHECK_FAILS(MPI_Win_unlock(next, win), MPI_ERR_RMA_SYNC, "has not locked");
    CHECK_FAILS(MPI_Win_complete(win), MPI_ERR_RMA_SYNC, "MPI_Win_start has not been called");
    CHECK_FAILS(MPI_Win_attach(win, values, 8), MPI_ERR_RMA_FLAVOR, "MPI_Win_create_dynamic");

    MPI_Win_lock_all(0, win);
    CHECK_FAILS(MPI_Put(values, 2, MPI_INT, next, 9, 2, MPI_INT, win), MPI_ERR_RMA_RANGE,
                "target_disp is 9 and target_count 2, which reach beyond the 40 bytes");
    CHECK_FAILS(MPI_Get(values, 1, MPI_INT, 50, 0, 1, MPI_INT, win), MPI_ERR_RANK,
                "target_rank is 50");
    CHECK_FAILS(MPI_Put(values, 2, MPI_INT, next, 0, 1, MPI_INT, win), MPI_ERR_TRUNCATE, "8 bytes");
    CHECK_FAILS(MPI_Accumulate(values, 1, MPI_INT, next, 0, 1, MPI_FLOAT, MPI_SUM, win),
                MPI_ERR_TYPE, "same predefined type");
    CHECK_FAILS(MPI_Win_free(&(MPI_Win){win}), MPI_ERR_RMA_SYNC, "MPI_Win_lock_all");
    MPI_Win_unlock_all(win);

    MPI_Win_get_errhandler(win, &handler);
    CHECK(handler != MPI_ERRORS_ARE_FATAL && heard == MPI_ERR_RMA_SYNC);
    MPI_Errhandler_free(&handler);
}

/* The target finds the fault, and the origin hears of it by the end of the epoch. */
static void beyond_what_is_attached(void)
{
    struct window window = open_window(DYNAMIC, 10);
    int next = (rank + 1) % size;
    int values[2] = {7, 7};

    MPI_Win_set_errhandler(window.win, MPI_ERRORS_RETURN);
    CHECK_FAILS(MPI_Win_attach(window.win, window.memory + 9, 8), MPI_ERR_RMA_ATTACH, "overlaps");

    MPI_Win_lock(MPI_LOCK_SHARED, next, 0, window.win);
    int code =
        MPI_Put(values, 2, MPI_INT, next, displacement(&window, next, 9), 2, MPI_INT, window.win);
    code |= MPI_Win_unlock(next, window.win);
    CHECK_FAILS(code, MPI_ERR_RMA_RANGE, "attached");

    MPI_Barrier(WORLD);
    CHECK_EQUAL(window.memory[9], 0);
    close_window(&window);
}

static void open_use_and_close(void)
{
    static enum kind kind;
    struct window window = open_window(kind++ % KINDS, 2000);
    int next = (rank + 1) % size;

    MPI_Win_fence(0, window.win);
    MPI_Put(&rank, 1, MPI_INT, next, displacement(&window, next, 0), 1, MPI_INT, window.win);
    MPI_Win_fence(0, window.win);
    CHECK_EQUAL(window.memory[0], (rank + size - 1) % size);
    close_window(&window);
}

int main(void)
{
    start_test();
    return_errors();
    shared_memory();
    beyond_what_is_attached();

    struct window window = open_window(ALLOCATED, 10);
    attributes(&window);
    descriptions(window.win);
    errors(window.win);
    close_window(&window);
    CHECK_EQUAL(deleted, 10);

    check_stays_flat(open_use_and_close, 900);
    return MPI_Finalize();
}

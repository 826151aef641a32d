/* Seeded random epochs, of every kind and on every kind of window, against a serial model that each
 * rank runs for all. In an epoch each origin has a lane of its own in each target, where it does
 * one random operation; and all add to one more lane together.
 * ranks: 1 2 4
 */
#include "windows.h"

enum {
    LANE = 30000,
    EPOCHS = 24,
    MOST_RANKS = 4
};
enum {
    FENCE,
    POST_AND_START,
    LOCK_EACH,
    LOCK_ALL,
    STYLES
};
enum {
    PUT,
    GET,
    ADD,
    FETCH_AND_ADD,
    REPLACE,
    READ,
    SWAP,
    ACTIONS
};
enum {
    DENSE,
    STRIDED,
    IRREGULAR,
    SHAPES
};

struct operation {
    int action;
    int count;
    int start;
    int shapes[2]; /* at the origin and at the target */
    int salt;
};

static int model[MOST_RANKS][(MOST_RANKS + 1) * LANE];
static int operands[MOST_RANKS][LANE];
static int results[MOST_RANKS][LANE];
static int expected[MOST_RANKS][LANE];
static int ones[LANE];
static uint64_t state = 6;
static MPI_Group everyone;

static int place_in(int shape, int index)
{
    return shape == DENSE ? index : 2 * index + (shape == IRREGULAR && index % 7 % 3 == 1);
}

static MPI_Datatype type_of(int shape, int count)
{
    int *places = allocate((size_t)count * sizeof(int));
    MPI_Datatype type;

    for (int i = 0; i < count; i++)
        places[i] = place_in(shape, i);
    MPI_Type_create_indexed_block(count, 1, places, MPI_INT, &type);
    MPI_Type_commit(&type);
    free(places);
    return type;
}

static struct operation draw(void)
{
    static const int limits[] = {2, 30, 700, LANE / 2 - 100};
    struct operation operation = {.action = random_below(&state, ACTIONS)};
    int limit = limits[random_below(&state, LENGTH_OF(limits))];

    operation.count = operation.action == SWAP ? 1 : random_below(&state, limit);
    operation.start = random_below(&state, 100);
    operation.shapes[0] = random_below(&state, SHAPES);
    operation.shapes[1] = random_below(&state, SHAPES);
    operation.salt = random_below(&state, 1000);
    return operation;
}

static void simulate(const struct operation *operation, int origin, int target)
{
    int action = operation->action;

    for (int i = 0; i < operation->count; i++) {
        int *cell =
            &model[target][origin * LANE + operation->start + place_in(operation->shapes[1], i)];
        int operand = operation->salt + i;

        if (origin == rank && action != PUT && action != ADD && action != REPLACE)
            expected[target][place_in(operation->shapes[0], i)] = *cell;
        if (action == ADD || action == FETCH_AND_ADD)
            *cell += operand;
        else if (action == PUT || action == REPLACE || (action == SWAP && *cell == 0))
            *cell = operand;
        model[target][size * LANE + i]++;
    }
}

static void perform(const struct operation *operation, const struct window *window, int target,
                    MPI_Request *request)
{
    MPI_Datatype here = type_of(operation->shapes[0], operation->count);
    MPI_Datatype there = type_of(operation->shapes[1], operation->count);
    MPI_Aint at = displacement(window, target, rank * LANE + operation->start);
    int action = operation->action;
    MPI_Op op = action == REPLACE ? MPI_REPLACE : action == READ ? MPI_NO_OP : MPI_SUM;
    int *out = operands[target];
    int *in = results[target];
    MPI_Win win = window->win;

    for (int i = 0; i < operation->count; i++)
        out[place_in(operation->shapes[0], i)] = operation->salt + i;

    if (action == SWAP)
        MPI_Compare_and_swap(out, &(int){0}, in, MPI_INT, target, at, win);
    else if (action == PUT)
        request ? MPI_Rput(out, 1, here, target, at, 1, there, win, request)
                : MPI_Put(out, 1, here, target, at, 1, there, win);
    else if (action == GET)
        request ? MPI_Rget(in, 1, here, target, at, 1, there, win, request)
                : MPI_Get(in, 1, here, target, at, 1, there, win);
    else if (action == ADD || action == REPLACE)
        request ? MPI_Raccumulate(out, 1, here, target, at, 1, there, op, win, request)
                : MPI_Accumulate(out, 1, here, target, at, 1, there, op, win);
    else
        request
            ? MPI_Rget_accumulate(out, 1, here, in, 1, here, target, at, 1, there, op, win, request)
            : MPI_Get_accumulate(out, 1, here, in, 1, here, target, at, 1, there, op, win);

    MPI_Accumulate(ones, operation->count, MPI_INT, target,
                   displacement(window, target, size * LANE), operation->count, MPI_INT, MPI_SUM,
                   win);
    MPI_Type_free(&here);
    MPI_Type_free(&there);
}

/* With a request, or a local flush, the results are there before the epoch ends. */
static void perform_passively(const struct operation *operation, const struct window *window,
                              int target)
{
    MPI_Request request = MPI_REQUEST_NULL;
    bool by_request = operation->salt % 2 && operation->action != SWAP;

    perform(operation, window, target, by_request ? &request : NULL);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (!by_request)
        MPI_Win_flush_local(target, window->win);

    CHECK(memcmp(results[target], expected[target], sizeof results[target]) == 0);
    memset(operands[target], 0, sizeof operands[target]);
}

static void open_epoch(int style, MPI_Win win)
{
    if (style == FENCE) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    } else if (style == POST_AND_START) {
        MPI_Win_post(everyone, 0, win);
        MPI_Win_start(everyone, 0, win);
    } else if (style == LOCK_ALL) {
        MPI_Win_lock_all(0, win);
    }
}

static void close_epoch(int style, MPI_Win win)
{
    if (style == FENCE) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    } else if (style == POST_AND_START) {
        MPI_Win_complete(win);
        for (int done = false; rank % 2 && !done;)
            MPI_Win_test(win, &done);
        if (rank % 2 == 0)
            MPI_Win_wait(win);
    } else {
        if (style == LOCK_ALL)
            MPI_Win_unlock_all(win);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void play_epoch(int style, const struct window *window)
{
    memset(results, 0, sizeof results);
    memset(expected, 0, sizeof expected);
    open_epoch(style, window->win);

    for (int pair = 0; pair < size * size; pair++) {
        struct operation operation = draw();
        int target = pair % size;

        simulate(&operation, pair / size, target);
        if (pair / size != rank)
            continue;

        if (style == LOCK_EACH)
            MPI_Win_lock(operation.start % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, target, 0,
                         window->win);
        if (style < LOCK_EACH)
            perform(&operation, window, target, NULL);
        else
            perform_passively(&operation, window, target);
        if (style == LOCK_EACH)
            MPI_Win_unlock(target, window->win);
    }

    close_epoch(style, window->win);
    CHECK(memcmp(results, expected, sizeof results) == 0);
    CHECK(memcmp(window->memory, model[rank], (size_t)(size + 1) * LANE * sizeof(int)) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void)
{
    start_test();
    CHECK(size <= MOST_RANKS);
    MPI_Comm_group(MPI_COMM_WORLD, &everyone);
    for (int i = 0; i < LANE; i++)
        ones[i] = 1;

    for (enum kind kind = 0; kind < KINDS; kind++) {
        struct window window = open_window(kind, (size + 1) * LANE);

        memset(model, 0, sizeof model);
        for (int epoch = 0; epoch < EPOCHS; epoch++)
            play_epoch(random_below(&state, STYLES), &window);
        close_window(&window);
    }

    MPI_Group_free(&everyone);
    return MPI_Finalize();
}

/* A host for the p2p plugin that moves no data, and so can stand for very many ranks.
 *
 * usage: simulate KIND RANKS BYTES all|some
 *
 * It prints the most steps, bytes moved, and bytes of memory of any rank. With `all` it runs every
 * rank's schedule, and the steps are those of the longest chain, where a rank sends one message at
 * a time. With `some` it counts the messages of a few ranks, for algorithms that have too many. */
#include <keel/schedule.h>

#include <stdlib.h>

/* What the real host spends on a step, at most. */
#define STEP_BYTES 256

struct event {
    int kind;
    int peer;
    int time; /* at which a message was sent; -1 once it has been received */
    size_t size;
};

struct rank {
    struct event *events;
    int count;
    int started;
    int completed;
    int clock;
};

static struct rank *ranks;
static struct {
    size_t steps, bytes, memory;
} current, most;

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s\n", what);
        exit(1);
    }
}

static void raise_to(size_t *largest, size_t value)
{
    if (value > *largest)
        *largest = value;
}

/* The plugin follows no address that it is given, so any will do. */
static char nowhere[1];

static void *scratch(struct keel_call *call, size_t size)
{
    (void)call;
    current.memory += size;
    return nowhere;
}

static void append(struct keel_call *call, const struct keel_step *step)
{
    struct rank *rank = &ranks[call->team->rank];
    struct event event = {.kind = step->kind};

    current.memory += STEP_BYTES;
    if (step->kind > KEEL_STEP_WAIT)
        return;

    if (step->kind != KEEL_STEP_WAIT) {
        event.peer = step->message.rank;
        event.size = step->message.data.size;
        current.bytes += event.size;
        current.steps++;
    }

    if (rank->count % 16 == 0)
        rank->events = realloc(rank->events, (size_t)(rank->count + 16) * sizeof event);
    require(rank->events, "out of memory");
    rank->events[rank->count++] = event;
}

static void plan(enum keel_collective kind, int rank, int size, size_t bytes)
{
    static const struct keel_collective_host host = {.scratch = scratch, .append = append};
    const struct keel_collective_operations *operations = keel_plugin_v1(NULL)->operations;
    struct keel_team team = {.rank = rank, .size = size, .node_count = size};
    struct keel_reduction reduction = {.unit = 8, .commutes = true};
    size_t input = kind == KEEL_REDUCE_SCATTER ? bytes * (size_t)size : bytes;
    struct keel_call call = {
        .host = &host,
        .team = &team,
        .kind = kind,
        .root = size / 3,
        .send = keel_packed_blocks(nowhere, input),
        .receive = keel_packed_blocks(nowhere, bytes),
        .reduction = &reduction,
    };

    current.steps = current.bytes = current.memory = 0;
    require(operations->plan(&call), "the plugin declined");
    keel_add_wait(&call);

    raise_to(&most.steps, current.steps);
    raise_to(&most.bytes, current.bytes);
    raise_to(&most.memory, current.memory);
}

static bool receive(int receiver, const struct event *wanted)
{
    struct rank *sender = &ranks[wanted->peer];

    for (struct event *sent = sender->events; sent < sender->events + sender->started; sent++) {
        if (sent->kind == KEEL_STEP_SEND && sent->peer == receiver && sent->time >= 0) {
            require(sent->size == wanted->size, "the two ends disagree on a size");
            if (sent->time > ranks[receiver].clock)
                ranks[receiver].clock = sent->time;
            sent->time = -1;
            return true;
        }
    }
    return false;
}

/* Runs a rank until it must wait, and says whether it got anywhere. */
static bool advance(int number)
{
    struct rank *rank = &ranks[number];
    int before = rank->started + rank->completed;

    while (rank->completed < rank->count) {
        struct event *next = &rank->events[rank->completed];

        if (rank->started == rank->completed ||
            rank->events[rank->started - 1].kind != KEEL_STEP_WAIT) {
            if (rank->events[rank->started].kind == KEEL_STEP_SEND)
                rank->events[rank->started].time = ++rank->clock;
            rank->started++;
        } else if (next->kind != KEEL_STEP_RECEIVE || receive(number, next)) {
            rank->completed++;
        } else {
            break;
        }
    }
    return rank->started + rank->completed > before;
}

static void run_all(int size)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (int number = 0; number < size; number++)
            moved |= advance(number);
    }

    most.steps = 0;
    for (const struct rank *rank = ranks; rank < ranks + size; rank++) {
        require(rank->completed == rank->count, "deadlock");
        for (int i = 0; i < rank->count; i++)
            require(rank->events[i].time <= 0, "a message was never received");
        raise_to(&most.steps, (size_t)rank->clock);
    }
}

int main(int count, char **arguments)
{
    require(count == 5, "usage: simulate KIND RANKS BYTES all|some");

    int size = (int)strtol(arguments[2], NULL, 10);
    bool runs_all = strcmp(arguments[4], "all") == 0;

    ranks = calloc((size_t)size, sizeof *ranks);
    require(ranks, "out of memory");

    for (int rank = 0; rank < size; rank += runs_all ? 1 : size / 3)
        plan(strtol(arguments[1], NULL, 10), rank, size, strtoul(arguments[3], NULL, 10));
    if (runs_all)
        run_all(size);

    printf("%zu %zu %zu\n", most.steps, most.bytes, most.memory);
}

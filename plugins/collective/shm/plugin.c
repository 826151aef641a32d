/* The shm plugin: collectives straight on the shared memory of one node. */
#include "algorithms.h"

/* A team gets a board only after this many calls, since most teams make few. */
#define CALLS_BEFORE_BOARD 16

/* Up to so many ranks, and bytes from them all, each may as well read every other's operand. */
#define FEW_RANKS 16
#define FEW_CROWDED_RANKS 3
#define FEW_BYTES ((size_t)8 << 10)

/* Up to so many bytes from all ranks, one reader can combine them as fast as several can. */
#define ONE_READER_BYTES ((size_t)64 << 10)

/* The longest vector that the last rank to arrive combines for all. */
#define ARRIVAL_BYTES ((size_t)2 << 10)
#define CROWDED_ARRIVAL_BYTES ((size_t)16 << 10)

/* Ranks that take turns on a few cores gain nothing from sharing a root's work. */
#define CROWDED_ROOT_RANKS 32

static const char identity;

static bool are_few(const struct keel_call *call)
{
    return call->team->size <= (is_crowded(call) ? FEW_CROWDED_RANKS : FEW_RANKS);
}

static const struct keel_algorithm *choose_move(const struct keel_call *call)
{
    const struct keel_team *team = call->team;
    bool only_reads = call->kind == KEEL_SCATTER && team->rank != call->root;
    size_t block = only_reads ? call->receive.first.size : call->send.first.size;
    size_t blocks = is_personal(call->kind) ? (size_t)team->size - 1 : 1;

    if (!call->irregular && block * blocks > brief_limit(call))
        return &streamed_move;
    return &brief_algorithms[call->kind];
}

static const struct keel_algorithm *unsliced(const struct keel_call *call)
{
    return call->send.first.size <= brief_limit(call) ? &brief_algorithms[call->kind]
                                                      : &streamed_reduction;
}

static const struct keel_algorithm *choose_reduction(const struct keel_call *call)
{
    size_t ranks = (size_t)call->team->size;
    size_t size = call->send.first.size;
    size_t unit = call->reduction->unit;

    if (unlikely(unit > UNIT_LIMIT))
        return NULL;
    if (ranks == 2 && call->kind != KEEL_REDUCE_SCATTER)
        return unsliced(call);

    if (call->kind == KEEL_ALLREDUCE) {
        if (are_few(call) && size * ranks <= FEW_BYTES)
            return unsliced(call);
        if (size <= (is_crowded(call) ? CROWDED_ARRIVAL_BYTES : ARRIVAL_BYTES))
            return &last_arrival;
    } else if (call->kind == KEEL_REDUCE_SCATTER ? size <= brief_limit(call)
                                                 : size * ranks <= ONE_READER_BYTES) {
        return unsliced(call);
    }

    if (call->kind == KEEL_REDUCE && is_crowded(call) && ranks <= CROWDED_ROOT_RANKS)
        return unsliced(call);
    return size > SLOT_BYTES && unit * ranks <= PIECE_LIMIT ? &sliced_reduction : unsliced(call);
}

static const struct keel_algorithm *choose(const struct keel_call *call)
{
    if (call->kind >= KEEL_REDUCE)
        return choose_reduction(call);
    if (call->kind == KEEL_BARRIER)
        return are_few(call) ? &brief_algorithms[KEEL_BARRIER] : &last_arrival;
    return call->kind == KEEL_NEIGHBOURS ? NULL : choose_move(call);
}

/* False if the team is not to have one, or not yet. */
static __attribute__((cold, noinline)) bool open_board(struct keel_call *call)
{
    const struct keel_team *team = call->team;

    if (team->share || team->size > RANK_LIMIT ||
        (team->calls < CALLS_BEFORE_BOARD && !team->is_world && !call->last_resort))
        return false;

    rings_open(call->host->node->arena);
    call->host->share(call, &identity, board_size(team->size),
                      sizeof(struct seat) + (size_t)team->size * sizeof(struct source));
    return true;
}

static const struct keel_algorithm *plan(struct keel_call *call)
{
    const struct keel_team *team = call->team;
    const struct keel_algorithm *algorithm = likely(team->can_share) ? choose(call) : NULL;

    if (unlikely(!algorithm))
        return NULL;
    if (unlikely(!team->share || team->share->owner != &identity) && !open_board(call))
        return NULL;

    call->state[0] = 0;
    return algorithm;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_collective_operations operations = {sizeof operations, plan};
    static const struct keel_plugin plugin = {sizeof plugin, "collective", "shm", &operations};

    (void)host;
    return &plugin;
}

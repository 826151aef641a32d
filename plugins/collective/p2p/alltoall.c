/* Exchanges in which each pair of ranks has a block of its own. */
#include "p2p.h"

/* Irregular exchanges are often sparse, and both ends know which blocks are empty. */
static void add_block(struct keel_call *call, const struct keel_blocks *blocks, int rank,
                      void (*add)(struct keel_call *, int, struct keel_data))
{
    const struct keel_team *team = call->team;

    if (team->remote_size ? rank >= team->remote_size : rank == team->rank)
        return;

    struct keel_data block = keel_block(blocks, rank);

    if (block.size > 0 || !call->irregular)
        add(call, rank, block);
}

const struct keel_algorithm *plan_pairwise(struct keel_call *call)
{
    static const struct keel_algorithm pairwise = {.name = "pairwise"};
    const struct keel_team *team = call->team;
    struct keel_team circle = {.size =
                                   team->size > team->remote_size ? team->size : team->remote_size};

    for (int first = 0; first < circle.size; first += WINDOW) {
        int end = lesser(first + WINDOW, circle.size);

        keel_add_wait(call);
        for (int turn = first; turn < end; turn++)
            add_block(call, &call->receive, rank_before(&circle, team->rank, turn),
                      keel_add_receive);
        for (int turn = first; turn < end; turn++)
            add_block(call, &call->send, rank_after(&circle, team->rank, turn), keel_add_send);
    }

    if (!team->remote_size)
        keel_add_copy(call, keel_block(&call->receive, team->rank),
                      keel_block(&call->send, team->rank));
    return &pairwise;
}

/* Bruck's algorithm. Block i of the working copy has i ranks to travel, and goes on in the round of
 * each bit of i. Behind the copy are the blocks that leave in a round, and those that arrive. */

static size_t block_size(const struct keel_call *call)
{
    return call->send.first.size;
}

static char *leaving(const struct keel_call *call, char *copy)
{
    return keel_part(copy, (size_t)call->team->size * block_size(call), 0).base;
}

static char *arriving(const struct keel_call *call, char *copy)
{
    return keel_part(leaving(call, copy), (size_t)(call->team->size / 2) * block_size(call), 0)
        .base;
}

static void rotate_in(struct keel_call *call, char *copy, size_t ranks)
{
    for (size_t i = 0; i < ranks; i++)
        keel_deliver(call, keel_bytes(copy + i * block_size(call), block_size(call)),
                     keel_block(&call->send, rank_after(call->team, call->team->rank, (int)i)));
}

static void rotate_out(struct keel_call *call, char *copy, size_t ranks)
{
    for (size_t i = 0; i < ranks; i++)
        keel_deliver(call,
                     keel_block(&call->receive, rank_before(call->team, call->team->rank, (int)i)),
                     keel_bytes(copy + i * block_size(call), block_size(call)));
}

static void collect_leaving(struct keel_call *call, char *copy, size_t bit)
{
    size_t block = block_size(call);
    char *next = leaving(call, copy);

    for (size_t i = bit; i < (size_t)call->team->size; i = (i + 1) | bit, next += block)
        keel_copy(next, copy + i * block, block);
}

static void place_arrived(struct keel_call *call, char *copy, size_t bit)
{
    size_t block = block_size(call);
    const char *next = arriving(call, copy);

    for (size_t i = bit; i < (size_t)call->team->size; i = (i + 1) | bit, next += block)
        keel_copy(copy + i * block, next, block);
}

/* How many numbers below `limit` have the bit. */
static size_t count_with_bit(size_t limit, size_t bit)
{
    size_t rest = limit % (2 * bit);

    return limit / (2 * bit) * bit + (rest > bit ? rest - bit : 0);
}

static void add_bruck(struct keel_call *call)
{
    const struct keel_team *team = call->team;
    size_t ranks = (size_t)team->size;
    char *copy = keel_scratch(call, 2 * ranks * block_size(call)).base;

    keel_add_work(call, rotate_in, copy, ranks);
    for (size_t bit = 1; bit < ranks; bit *= 2) {
        size_t size = count_with_bit(ranks, bit) * block_size(call);

        keel_add_work(call, collect_leaving, copy, bit);
        keel_add_exchange(
            call, rank_after(team, team->rank, (int)bit), keel_bytes(leaving(call, copy), size),
            rank_before(team, team->rank, (int)bit), keel_bytes(arriving(call, copy), size));
        keel_add_work(call, place_arrived, copy, bit);
    }
    keel_add_work(call, rotate_out, copy, ranks);
}

const struct keel_algorithm *plan_alltoall(struct keel_call *call)
{
    static const struct keel_algorithm bruck = {.name = "Bruck"};

    if (call->irregular || block_size(call) > SHORT_EXCHANGE || call->team->size <= 2 * FEW_RANKS)
        return plan_pairwise(call);

    add_bruck(call);
    return &bruck;
}

const struct keel_algorithm *plan_neighbours(struct keel_call *call)
{
    static const struct keel_algorithm direct = {.name = "direct"};
    const struct keel_neighbours *neighbours = call->neighbours;

    for (int index = 0; index < neighbours->source_count; index++)
        if (neighbours->sources[index] >= 0)
            keel_add_receive(call, neighbours->sources[index], keel_block(&call->receive, index));

    /* What goes towards +1 arrives from -1. In a periodic dimension of one or two ranks both
     * neighbours are the same rank, and only the order of the messages tells them apart. */
    for (int turn = 0; turn < neighbours->destination_count; turn++) {
        int index = neighbours->cartesian ? turn ^ 1 : turn;

        if (neighbours->destinations[index] >= 0)
            keel_add_send(call, neighbours->destinations[index], keel_block(&call->send, index));
    }
    return &direct;
}

/* Checks of bulk transfers, get and put.
 *
 * Each runs in rounds. Every round has fresh memory at the addresses of the one before, so that a
 * stale registration shows. The second begins its transfers from within `deliver`, and the third
 * sleeps while it waits for them. */
#include "transport/checks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ROUNDS 3
#define SIDES 2

/* Untouched bytes around a buffer. The odd number leaves it unaligned. */
#define MARGIN ((size_t)4099)
#define MARGIN_BYTE 0x5a

/* The part of an exposed buffer that a get or a put leaves out, at the start. */
#define OFFSET ((size_t)1237)

static const size_t sizes[] = {1, 100, 4096, 65537, 65537, (1 << 20) + 3, 3 << 20};

#define SIZES COUNT_OF(sizes)

struct region {
    char *memory;
    size_t memory_size;
    struct keel_buffer buffer;
    struct keel_key key;

    /* What it is for. */
    const char *function;
    struct keel_peer *peer;
    size_t offset;
    uint64_t seed;
};

/* By the side of the ring: the next rank, and the previous. */
static struct region incoming[SIDES][SIZES], outgoing[SIDES][SIZES];

static int round_number;
static bool has_moved_any;

/* What each rank has told of its regions. */
static bool (*accepted)[SIDES][SIZES];
static struct keel_key (*keys)[SIZES];

/* Two ranks have only one side. */
static int sides(void)
{
    return job->size > 2 ? SIDES : 1;
}

static struct keel_peer *peer_on(int side)
{
    return neighbour(side ? -1 : 1);
}

static uint64_t seed_for(int from, int to, size_t index)
{
    return scramble((uint64_t)from * RANK_LIMIT + (uint64_t)to, index * ROUNDS + round_number);
}

static void map_private(struct region *region)
{
    region->memory = mmap(region->memory, region->memory_size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | (region->memory ? MAP_FIXED : 0), -1, 0);
    expect(region->memory != MAP_FAILED, "there is no memory for the check: %m");
}

static void map_shared(struct region *region)
{
    struct keel_buffer *buffer = &region->buffer;

    if (buffer->segment) {
        munmap(region->memory, region->memory_size);
        job->arena->destroy_segment(buffer->segment, region->memory_size);
    }

    buffer->segment = job->arena->create_segment(region->memory_size);
    region->memory =
        buffer->segment ? job->arena->map_segment(buffer->segment, region->memory_size) : NULL;
    expect(region->memory, "there is no shared memory for the check");

    buffer->segment_address = region->memory;
    buffer->segment_size = region->memory_size;
}

/* Every other size lies in a segment, as memory from MPI_Alloc_mem does. */
static void renew(struct region *region, size_t index, size_t offset)
{
    region->offset = offset;
    region->buffer.size = offset + sizes[index];
    region->memory_size = region->buffer.size + 2 * MARGIN;
    (index % 2 ? map_shared : map_private)(region);

    region->buffer.address = region->memory + MARGIN;
    memset(region->memory, MARGIN_BYTE, region->memory_size);
}

static struct region *prepare_source(int side, size_t index, size_t offset)
{
    struct region *region = &outgoing[side][index];

    renew(region, index, offset);
    region->peer = peer_on(side);
    fill_bytes((char *)region->buffer.address + offset, sizes[index],
               seed_for(job->rank, region->peer->rank, index));
    return region;
}

static struct region *prepare_target(int side, size_t index, size_t offset, const char *function)
{
    struct region *region = &incoming[side][index];

    renew(region, index, offset);
    region->peer = peer_on(side);
    region->function = function;
    region->seed = seed_for(region->peer->rank, job->rank, index);
    return region;
}

static bool is_untouched(const char *bytes, size_t size)
{
    return bytes[0] == MARGIN_BYTE && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void verify_target(const struct region *region)
{
    const char *bytes = (char *)region->buffer.address + region->offset;
    size_t size = region->buffer.size - region->offset;
    size_t place = first_wrong_byte(bytes, size, region->seed);

    expect(place == size, "a %s of %zu bytes from rank %d is complete, but wrong at byte %zu%s",
           region->function, size, region->peer->rank, place,
           round_number > 0 ? "; is a registration of memory that was freed still in use?" : "");
    expect(is_untouched(region->memory, MARGIN + region->offset) &&
               is_untouched(bytes + size, MARGIN),
           "a %s of %zu bytes writes outside them", region->function, size);
}

/* `complete` may send, too. */
static void end_target(struct keel_ticket *ticket)
{
    const struct region *region = ticket->subject;

    verify_target(region);
    offer(region->peer, 8, 0);
}

static void end_source(struct keel_ticket *ticket)
{
    const struct region *region = ticket->subject;

    memset(region->buffer.address, 0, region->buffer.size);
}

static void (*deferred)(void);

static void run_deferred(struct keel_peer *from)
{
    (void)from;
    bench.on_packet = NULL;
    deferred();
}

static bool has_run_deferred(void *unused)
{
    (void)unused;
    return !bench.on_packet;
}

static void start_transfers(void (*start)(void))
{
    if (round_number != 1) {
        start();
        return;
    }

    meet(NULL);
    deferred = start;
    bench.on_packet = run_deferred;
    post(neighbour(1), 0, 0);
    await(has_run_deferred, NULL);
}

static void run_rounds(void (*run_round)(void), const char *excuse)
{
    greet();
    for (round_number = 0; round_number < ROUNDS; round_number++) {
        bench.manner = round_number == 2 ? SLEEPING : SPINNING;
        run_round();
        settle();
    }

    bool *have_moved = pool_values(&has_moved_any, sizeof has_moved_any, spin);

    if (!memchr(have_moved, true, (size_t)job->size))
        skip("%s", excuse);
    free(have_moved);
    finish();
}

/* The same ids serve both sides. */
static uint64_t id_of(size_t index)
{
    return ((uint64_t)round_number << 40) + round_number * SIZES + index;
}

static bool accepts[SIDES][SIZES];

static void post_receives(void)
{
    doing("posting bulk receives");
    for (size_t turn = 0; turn < (size_t)sides() * SIZES; turn++) {
        int side = (int)(turn / SIZES);
        size_t index = turn % SIZES;
        struct region *region = prepare_target(side, index, 0, "bulk transfer");
        struct keel_ticket *ticket = new_ticket(end_target, region);
        struct keel_buffer buffer = region->buffer;

        const char *outer = enter("bulk_receive");
        enum keel_result result =
            bench.operations.bulk_receive(region->peer->link, id_of(index), &buffer, ticket);
        leave(outer);

        accepts[side][index] = result != KEEL_FAILED;
        if (accepts[side][index])
            follow_ticket(ticket, result, "bulk_receive");
    }
}

/* In the opposite order. */
static void begin_sends(void)
{
    doing("beginning bulk sends");
    for (size_t turn = (size_t)sides() * SIZES; turn-- > 0;) {
        int side = (int)(turn / SIZES);
        size_t index = turn % SIZES;

        if (!accepted[peer_on(side)->rank][sides() - 1 - side][index])
            continue;

        struct region *region = prepare_source(side, index, 0);
        struct keel_ticket *ticket = new_ticket(end_source, region);
        struct keel_buffer buffer = region->buffer;

        const char *outer = enter("bulk_send");
        enum keel_result result =
            bench.operations.bulk_send(region->peer->link, id_of(index), &buffer, ticket);
        leave(outer);

        follow_ticket(ticket, result, "bulk_send");
        has_moved_any = true;
    }
}

static void run_bulk_round(void)
{
    start_transfers(post_receives);
    accepted = pool_values(accepts, sizeof accepts, spin);
    start_transfers(begin_sends);
    await_tickets();
    free(accepted);
}

void check_bulk(void)
{
    begin();
    if (!bench.operations.bulk_send)
        skip("it has no bulk_send");
    run_rounds(run_bulk_round, "it declined every receive");
}

/* Gives what would travel of the key. */
static struct keel_key expose(struct region *region)
{
    struct keel_buffer buffer = region->buffer;
    struct keel_key copy = {0};

    doing("exposing %zu bytes", buffer.size);
    region->key = copy;
    const char *outer = enter("expose");
    bench.operations.expose(region->peer->link, &buffer, &region->key);
    leave(outer);

    expect(region->key.access <= KEEL_ACCESS_DEVICE, "a key's access is no keel_access");
    expect(region->key.size <= KEEL_MEMORY_KEY_LIMIT, "a key's size is above the limit");
    memcpy(&copy, &region->key, offsetof(struct keel_key, bytes) + region->key.size);
    return copy;
}

static void conceal(const struct region *regions)
{
    doing("concealing buffers");
    for (const struct region *region = regions; region < regions + SIZES; region++) {
        struct keel_key key = region->key;
        const char *outer = enter("conceal");

        if (key.access != KEEL_ACCESS_NONE && bench.operations.conceal)
            bench.operations.conceal(region->peer->link, &key);
        leave(outer);
    }
}

/* Says whether the transfer has begun. */
static bool access_peer(bool is_put, struct region *region, const struct keel_key *key)
{
    const char *function = is_put ? "put" : "get";
    struct keel_ticket *ticket = new_ticket(is_put ? end_source : end_target, region);
    struct keel_buffer buffer = region->buffer;

    if (key->access == KEEL_ACCESS_NONE || (is_put && key->access == KEEL_ACCESS_SLOW))
        return false;

    doing("beginning a %s of %zu bytes", function, buffer.size);
    const char *outer = enter(function);
    enum keel_result result = (is_put ? bench.operations.put : bench.operations.get)(
        region->peer->link, &buffer, key, OFFSET, ticket);
    leave(outer);

    if (result == KEEL_FAILED)
        return false;

    expect(result != KEEL_PENDING || key->access == KEEL_ACCESS_DEVICE,
           "a %s is pending, though the key's access is not KEEL_ACCESS_DEVICE", function);
    follow_ticket(ticket, result, function);
    return has_moved_any = true;
}

/* Bytes go to the next rank, both here and in a put. */
static void begin_gets(void)
{
    for (size_t index = 0; index < SIZES; index++) {
        struct region *region = prepare_target(1, index, 0, "get");

        access_peer(false, region, &keys[region->peer->rank][index]);
    }
}

static void run_get_round(void)
{
    struct keel_key own[SIZES];

    for (size_t index = 0; index < SIZES; index++)
        own[index] = expose(prepare_source(0, index, OFFSET));
    keys = pool_values(own, sizeof own, spin);

    start_transfers(begin_gets);
    await_tickets();
    meet(spin);

    conceal(outgoing[0]);
    free(keys);
}

void check_get(void)
{
    begin();
    if (!bench.operations.get)
        skip("it has no get");
    run_rounds(run_get_round, "it exposed nothing, or every get failed");
}

static bool has_put[SIZES];

static void begin_puts(void)
{
    for (size_t index = 0; index < SIZES; index++) {
        struct region *region = prepare_source(0, index, 0);

        has_put[index] = access_peer(true, region, &keys[region->peer->rank][index]);
    }
}

static void run_put_round(void)
{
    struct keel_key own[SIZES];

    for (size_t index = 0; index < SIZES; index++)
        own[index] = expose(prepare_target(1, index, OFFSET, "put"));
    keys = pool_values(own, sizeof own, spin);

    start_transfers(begin_puts);
    await_tickets();

    bool(*have_put)[SIZES] = pool_values(has_put, sizeof has_put, spin);

    for (size_t index = 0; index < SIZES; index++)
        if (have_put[neighbour(-1)->rank][index])
            verify_target(&incoming[1][index]);

    conceal(incoming[1]);
    free(have_put);
    free(keys);
}

void check_put(void)
{
    begin();
    if (!bench.operations.put)
        skip("it has no put");
    run_rounds(run_put_round, "it exposed nothing for writing, or every put failed");
}

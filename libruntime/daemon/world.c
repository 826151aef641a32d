#include "daemon/world.h"

#include "common/arena_file.h"
#include "common/placement.h"
#include "common/wireup.h"

#include <ctype.h>
#include <unistd.h>
#include <uthash.h>

struct value {
    UT_hash_handle hh;
    size_t size;
    char key_and_bytes[];
};

struct member {
    struct world *world;
    struct rank *rank;       /* NULL until it joins */
    struct channel *channel; /* NULL once it has left */
    bool is_in_fence;
    struct value *values;
};

struct world {
    int generation;
    int arena_file;
    struct member *members;
    struct seat *seats; /* until the first fence */
    enum keel_crowding crowding;
    int in_fence;
    bool is_awaited; /* ranks on another node are in the fence */
    int left;
    LIST_ENTRY(world) link;
};

static LIST_HEAD(, world) worlds;

static bool spans_nodes(void)
{
    return node.place.node_count > 1;
}

static struct world *find_world(int generation)
{
    struct world *world;

    LIST_FOREACH (world, &worlds, link)
        if (world->generation == generation)
            break;
    return world;
}

static struct world *find_or_create_world(int generation)
{
    struct world *world = find_world(generation);

    if (world)
        return world;

    world = need(malloc(sizeof *world));
    *world = (struct world){
        .generation = generation,
        .arena_file = -1,
        .members = need(calloc((size_t)node.rank_count, sizeof *world->members)),
    };
    LIST_INSERT_HEAD(&worlds, world, link);
    return world;
}

static void free_values(struct member *member)
{
    struct value *value = member->values;

    HASH_CLEAR(hh, member->values);
    while (value) {
        struct value *next = value->hh.next;

        free(value);
        value = next;
    }
}

/* The values stay if other nodes may ask for them. */
static void end_world(struct world *world)
{
    close(world->arena_file);
    free(world->seats);
    world->seats = NULL;
    if (spans_nodes())
        return;

    for (int index = 0; index < node.rank_count; index++)
        free_values(&world->members[index]);
    LIST_REMOVE(world, link);
    free(world->members);
    free(world);
}

/* Ranks count only the nodes that have ranks, in the order of their first. */
static void put_nodes(struct buffer *sending, const struct plan *plan)
{
    static int numbers[HOST_LIMIT]; /* counting from 1 */
    static int count;

    for (int rank = 0; rank < plan->size; rank++) {
        int *number = &numbers[plan->node_of[rank]];

        *number = *number ? *number : ++count;
        put_number(sending, *number - 1);
    }
}

static void welcome(const struct member *member)
{
    const struct plan *plan = &node.plan;
    struct buffer *sending = &member->channel->sending;
    size_t begun = begin_message(sending, WIREUP_WELCOME);

    put_number(sending, plan->id[0]);
    put_number(sending, plan->id[1] ^ member->world->generation);
    put_bytes(sending, plan->secret, sizeof plan->secret);
    put_number(sending, plan->size);
    put_number(sending, member->rank->application);
    put_number(sending, plan->universe_size);
    put_nodes(sending, plan);
    send_with_descriptor(member->channel, begun, member->world->arena_file);
}

static bool take_seat(struct message *message, struct seat *seat)
{
    size_t size;

    seat->current = take_number(message, -1, KEEL_CPU_LIMIT - 1);
    const void *bits = take_bytes(message, sizeof seat->allowed.bits, &size);

    memcpy(seat->allowed.bits, bits, size);
    seat->allowed.end = (int)size * 8;
    return !message->malformed;
}

bool join_world(struct rank *rank, struct channel *channel, struct message *message)
{
    struct keel_error error;
    struct seat seat = {0};

    if (!take_seat(message, &seat))
        return false;

    struct world *world = find_or_create_world(rank->joins);
    if (world->arena_file < 0)
        world->arena_file = create_arena_file(node.rank_count, &error);
    if (world->arena_file < 0) {
        report_failure(FAILURE_FATAL, NULL, EXIT_FAILURE, "%s", error.text);
        return false;
    }
    if (!world->seats)
        world->seats = need(calloc((size_t)node.rank_count, sizeof *world->seats));

    struct member *member = &world->members[rank->local_number];
    *member = (struct member){.world = world, .rank = rank, .channel = channel};
    world->seats[rank->local_number] = seat;
    rank->member = member;
    rank->joins++;
    rank->is_active = true;

    welcome(member);
    return true;
}

/* A rank that ended while it was active has a report of its own. */
static void check_fence(const struct world *world)
{
    if (world->in_fence == 0 && !world->is_awaited)
        return;

    for (int index = 0; index < node.rank_count; index++) {
        const struct member *member = &world->members[index];
        struct rank *rank = &node.ranks[index];
        bool is_gone = member->rank ? !member->channel : !rank->is_running;

        if (!is_gone || member->is_in_fence || rank->is_active)
            continue;

        report_failure(FAILURE_FATAL, rank, EXIT_FAILURE, "rank %d on %s %s", rank->number,
                       node.host,
                       member->rank ? "has ended, but other ranks wait for it"
                                    : "exited without calling MPI_Init, which other ranks wait in");
        return;
    }
}

void check_fences(void)
{
    const struct world *world;

    LIST_FOREACH (world, &worlds, link)
        check_fence(world);
}

bool is_in_fence(const struct member *member)
{
    return member->is_in_fence;
}

void tell_member(const struct member *member, const struct message *message)
{
    put_message(&member->channel->sending, message);
    flush_channel(member->channel);
}

void read_vitals(struct rank *rank)
{
    struct keel_vitals *vitals = &rank->vitals;

    if (rank->member && pread(rank->member->world->arena_file, vitals, sizeof *vitals,
                              (off_t)arena_vitals_offset(rank->local_number)) != sizeof *vitals)
        *vitals = (struct keel_vitals){0};

    /* A program that has gone wrong may have written anything there. */
    vitals->last_call[sizeof vitals->last_call - 1] = '\0';
    for (char *letter = vitals->last_call; *letter; letter++)
        *letter = isgraph((unsigned char)*letter) ? *letter : '?';
}

void leave_world(struct member *member)
{
    struct world *world = member->world;

    read_vitals(member->rank);
    member->rank->member = NULL;
    member->channel = NULL;
    check_fence(world);
    if (++world->left == node.rank_count)
        end_world(world);
}

void await_fence(int generation)
{
    if (node.rank_count == 0)
        return;

    struct world *world = find_or_create_world(generation);
    world->is_awaited = true;
    check_fence(world);
}

void release_fence(int generation)
{
    struct world *world = find_world(generation);

    if (!world)
        return;

    if (world->seats) {
        struct machine machine = this_machine();

        world->crowding = place_ranks(world->seats, node.rank_count, &machine);
    }

    for (int index = 0; index < node.rank_count; index++) {
        struct member *member = &world->members[index];

        member->is_in_fence = false;
        if (!member->channel)
            continue;

        size_t begun = begin_message(&member->channel->sending, WIREUP_RELEASE);
        put_number(&member->channel->sending, world->crowding);
        put_number(&member->channel->sending, world->seats ? world->seats[index].chosen : -1);
        send_message(member->channel, begun);
    }

    free(world->seats);
    world->seats = NULL;
    world->in_fence = 0;
    world->is_awaited = false;
}

static bool on_fence(struct member *member)
{
    struct world *world = member->world;

    if (member->is_in_fence)
        return false;
    member->is_in_fence = true;

    if (++world->in_fence == node.rank_count)
        send_number(&node.upstream, STREAM_FENCE, world->generation);
    else if (world->in_fence == 1)
        check_fence(world);
    return true;
}

static bool on_publish(struct member *member, struct message *message)
{
    size_t size;
    const char *key = take_text(message, KEEL_KEY_LIMIT);
    const void *bytes = take_bytes(message, KEEL_VALUE_LIMIT, &size);
    size_t length = strlen(key);
    struct value *value = need(malloc(sizeof *value + length + size));
    struct value *older;

    value->size = size;
    memcpy(value->key_and_bytes, key, length);
    memcpy(value->key_and_bytes + length, bytes, size);

    HASH_REPLACE(hh, member->values, key_and_bytes[0], length, value, older);
    free(older);
    return !message->malformed;
}

static void put_value(struct buffer *sending, const struct world *world, const struct rank *owner,
                      const char *key)
{
    const struct value *value;

    HASH_FIND_STR(world->members[owner->local_number].values, key, value);
    put_number(sending, owner->number);
    put_text(sending, key);
    put_number(sending, value != NULL);
    put_bytes(sending, value ? value->key_and_bytes + strlen(key) : NULL, value ? value->size : 0);
}

static void fetch_from_afar(const struct member *member, int owner, const char *key)
{
    struct buffer *sending = &node.upstream.sending;
    size_t begun = begin_envelope(sending, STREAM_TO, node.plan.node_of[owner], STREAM_FETCH);

    put_number(sending, member->world->generation);
    put_number(sending, member->rank->number);
    put_number(sending, node.place.node);
    put_number(sending, owner);
    put_text(sending, key);
    send_message(&node.upstream, begun);
}

static bool on_fetch(struct member *member, struct message *message)
{
    int number = take_number(message, 0, node.plan.size - 1);
    const char *key = take_text(message, KEEL_KEY_LIMIT);
    const struct rank *owner = find_rank(number);

    if (message->malformed)
        return false;

    if (owner) {
        size_t begun = begin_message(&member->channel->sending, WIREUP_VALUE);

        put_value(&member->channel->sending, member->world, owner, key);
        send_message(member->channel, begun);
    } else {
        fetch_from_afar(member, number, key);
    }
    return true;
}

bool answer_fetch(struct message *message)
{
    struct buffer *sending = &node.upstream.sending;
    int generation = take_number(message, 0, INT32_MAX);
    int asker = take_number(message, 0, RANK_LIMIT);
    int asking_node = take_number(message, 0, node.place.node_count - 1);
    const struct rank *owner = find_rank(take_number(message, 0, RANK_LIMIT));
    const char *key = take_text(message, KEEL_KEY_LIMIT);

    if (message->malformed || !owner)
        return false;

    size_t begun = begin_envelope(sending, STREAM_TO, asking_node, STREAM_VALUE);
    put_number(sending, generation);
    put_number(sending, asker);
    put_value(sending, find_or_create_world(generation), owner, key);
    send_message(&node.upstream, begun);
    return true;
}

bool deliver_value(struct message *message)
{
    const struct world *world = find_world(take_number(message, 0, INT32_MAX));
    const struct rank *asker = find_rank(take_number(message, 0, RANK_LIMIT));

    if (message->malformed || !world || !asker)
        return false;

    const struct member *member = &world->members[asker->local_number];
    message->type = WIREUP_VALUE;
    if (member->channel)
        tell_member(member, message);
    return true;
}

bool serve_member(struct member *member, struct message *message)
{
    switch (message->type) {
    case WIREUP_PUBLISH:
        return on_publish(member, message);
    case WIREUP_FENCE:
        return on_fence(member);
    case WIREUP_FETCH:
        return on_fetch(member, message);
    case WIREUP_ACTIVE:
        member->rank->is_active = take_number(message, 0, 1);
        return !message->malformed;
    default:
        return false;
    }
}

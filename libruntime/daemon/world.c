#include "daemon/world.h"

#include "common/arena_file.h"
#include "common/wireup.h"
#include "daemon/placement.h"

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
    int left;
    LIST_ENTRY(world) link;
};

static LIST_HEAD(, world) worlds;

static struct world *create_world(int generation, struct keel_error *error)
{
    struct world world = {.generation = generation};

    world.arena_file = create_arena_file(node.rank_count, error);
    if (world.arena_file < 0)
        return NULL;

    world.members = need(calloc((size_t)node.rank_count, sizeof *world.members));
    world.seats = need(calloc((size_t)node.rank_count, sizeof *world.seats));

    struct world *created = need(malloc(sizeof *created));
    *created = world;
    LIST_INSERT_HEAD(&worlds, created, link);
    return created;
}

static struct world *find_world(int generation, struct keel_error *error)
{
    struct world *world;

    LIST_FOREACH (world, &worlds, link)
        if (world->generation == generation)
            return world;
    return create_world(generation, error);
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

static void destroy_world(struct world *world)
{
    for (int index = 0; index < node.rank_count; index++)
        free_values(&world->members[index]);

    LIST_REMOVE(world, link);
    close(world->arena_file);
    free(world->members);
    free(world->seats);
    free(world);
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
    for (int rank = 0; rank < plan->size; rank++)
        put_number(sending, plan->node_of[rank]);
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

struct member *join_world(struct rank *rank, struct channel *channel, struct message *message)
{
    struct keel_error error;
    struct seat seat = {0};

    if (!take_seat(message, &seat))
        return NULL;

    struct world *world = find_world(rank->joins, &error);
    if (!world) {
        report_failure(FAILURE_FATAL, NULL, EXIT_FAILURE, "%s", error.text);
        return NULL;
    }

    struct member *member = &world->members[rank->local_number];
    *member = (struct member){.world = world, .rank = rank, .channel = channel};
    world->seats[rank->local_number] = seat;
    rank->joins++;
    rank->is_active = true;

    welcome(member);
    return member;
}

/* A rank that ended while it was active has a report of its own. */
static void check_fence(const struct world *world)
{
    for (int index = 0; index < node.rank_count && world->in_fence > 0; index++) {
        const struct member *member = &world->members[index];
        struct rank *rank = &node.ranks[index];
        bool is_gone = member->rank ? !member->channel : !rank->is_running;

        if (!is_gone || member->is_in_fence || rank->is_active)
            continue;

        report_failure(FAILURE_FATAL, rank, EXIT_FAILURE, "rank %d on %s %s", rank->number,
                       node.plan.host,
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

void leave_world(struct member *member)
{
    struct world *world = member->world;

    member->channel = NULL;
    if (++world->left == node.rank_count)
        destroy_world(world);
    else
        check_fence(world);
}

static void release_fence(struct world *world)
{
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
}

static bool on_fence(struct member *member)
{
    struct world *world = member->world;

    if (member->is_in_fence)
        return false;
    member->is_in_fence = true;

    if (++world->in_fence == node.rank_count)
        release_fence(world);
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

static bool on_fetch(struct member *member, struct message *message)
{
    struct buffer *sending = &member->channel->sending;
    const struct rank *owner = find_rank(take_number(message, 0, node.plan.size - 1));
    const char *key = take_text(message, KEEL_KEY_LIMIT);
    const struct value *value;

    if (message->malformed || !owner)
        return false;
    HASH_FIND_STR(member->world->members[owner->local_number].values, key, value);

    size_t begun = begin_message(sending, WIREUP_VALUE);
    put_number(sending, owner->number);
    put_text(sending, key);
    put_number(sending, value != NULL);
    put_bytes(sending, value ? value->key_and_bytes + strlen(key) : NULL, value ? value->size : 0);
    send_message(member->channel, begun);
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

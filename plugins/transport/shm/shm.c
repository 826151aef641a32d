/* The transport between the ranks of one node: opening it, and making links. */
#include "shm.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* A ring is a page, or a few where there are few ranks to have them. */
#define RING_SIZE ((size_t)4 << 10)
#define FEW_RANKS 16
#define RING_SIZE_FOR_FEW ((size_t)16 << 10)

#define WHOLE_SIZE ((size_t)16 << 10)
#define EAGER_LIMIT ((size_t)64 << 10)

#define BLOCK (2 * (size_t)KEEL_CACHE_LINE)

struct address {
    uint64_t node_token;
    int64_t local_rank;
};

static const struct keel_host *services;

static size_t knocks_size(const struct keel_transport *transport)
{
    return roundup(transport->knock_words * sizeof(uint64_t), BLOCK);
}

static size_t mailbox_size(const struct keel_transport *transport)
{
    return knocks_size(transport) +
           roundup((size_t)transport->arena->local_size * sizeof(uint64_t), BLOCK);
}

static struct mailbox mailbox_of(const struct keel_transport *transport, int local_rank)
{
    uint64_t offset = transport->mailboxes + (size_t)local_rank * mailbox_size(transport);

    return (struct mailbox){keel_arena_at(transport->arena, offset),
                            keel_arena_at(transport->arena, offset + knocks_size(transport))};
}

/* The shared area is a token that tells this arena from any other, and then the mailboxes. */
static bool join_area(struct keel_transport *transport, struct keel_error *error)
{
    const struct keel_arena *arena = transport->arena;
    uint64_t area =
        arena->area("transport.shm", BLOCK + (size_t)arena->local_size * mailbox_size(transport));
    uint64_t proposal;

    if (!area)
        return keel_fail(error, "the node's shared memory is full");
    if (getentropy(&proposal, sizeof proposal) != 0)
        return keel_fail(error, "cannot get random bytes: %s", strerror(errno));

    _Atomic uint64_t *token = keel_arena_at(arena, area);
    atomic_compare_exchange_strong(token, &(uint64_t){0}, proposal | 1);

    transport->node_token = *token;
    transport->mailboxes = area + BLOCK;
    transport->mailbox = mailbox_of(transport, arena->local_rank);
    return true;
}

static void shm_close(struct keel_transport *transport)
{
    for (int rank = 0; transport->links && rank < transport->arena->local_size; rank++)
        free(transport->links[rank]);

    unmap_segments(transport);
    free(transport->pool.chunks);
    free(transport->links);
    free(transport->inlets);
    free(transport);
}

static void describe(const struct keel_transport *transport, struct keel_transport_traits *traits)
{
    struct address address = {transport->node_token, transport->arena->local_rank};

    traits->payload_limit = transport->pool.chunk_size;
    traits->whole_size = MIN(WHOLE_SIZE, transport->pool.chunk_size);
    traits->eager_limit = EAGER_LIMIT;
    traits->address_size = sizeof address;
    memcpy(traits->address, &address, sizeof address);
}

static struct keel_transport *open_transport(const struct keel_transport_host *host,
                                             struct keel_transport_traits *traits,
                                             struct keel_error *error)
{
    struct keel_transport *transport = calloc(1, sizeof *transport);
    int ranks = host->node->arena->local_size;

    keel_fail(error, "out of memory");
    if (!transport)
        return NULL;

    transport->host = host;
    transport->arena = host->node->arena;
    transport->knock_words = ((size_t)ranks + 63) / 64;
    transport->ring_lines =
        (ranks <= FEW_RANKS ? RING_SIZE_FOR_FEW : RING_SIZE) / KEEL_CACHE_LINE - 2;
    transport->links = calloc((size_t)ranks, sizeof(struct keel_link *));
    transport->inlets = calloc((size_t)ranks, sizeof *transport->inlets);
    transport->shuttle_budget = (size_t)services->number_setting(services, "pool");
    pool_plan(&transport->pool, transport->shuttle_budget, ranks);

    if (!transport->links || !transport->inlets || !join_area(transport, error)) {
        shm_close(transport);
        return NULL;
    }
    describe(transport, traits);
    return transport;
}

/* The receiver learns of the ring with the first knock. */
static struct keel_link *make_link(struct keel_transport *transport, int receiver)
{
    size_t lines = transport->ring_lines;
    uint64_t offset = transport->arena->allocate((lines + 2) * KEEL_CACHE_LINE);
    struct keel_link *link = offset ? calloc(1, sizeof *link + lines * sizeof(bool)) : NULL;

    if (!link)
        return NULL;

    link->place = first_place(keel_arena_at(transport->arena, offset), lines);
    link->clear_until = link->place.line;
    link->place.ring->sender = transport->host->self.rank;
    link->node = transport->host->node;
    link->sleeper = &link->node->sleepers[receiver];
    link->receiver = receiver;
    link->transport = transport;
    link->mailbox = mailbox_of(transport, receiver);
    link->mailbox.rings[transport->arena->local_rank] = offset;
    STAILQ_INIT(&link->chunks);
    return link;
}

static struct keel_link *shm_connect(struct keel_transport *transport, struct keel_process process,
                                     const void *bytes, size_t size)
{
    struct address address = {0};

    if (size == sizeof address)
        memcpy(&address, bytes, sizeof address);
    if (address.node_token != transport->node_token)
        return NULL;

    struct keel_link **link = &transport->links[address.local_rank];
    if (!*link)
        *link = make_link(transport, (int)address.local_rank);
    if (!*link)
        transport->host->fail(transport->host->peer(process), "out of shared memory");
    return *link;
}

static void shm_nudge(struct keel_link *link)
{
    link->node->nudge(link->receiver);
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_transport_operations operations = {
        .size = sizeof operations,
        .open = open_transport,
        .close = shm_close,
        .connect = shm_connect,
        .send = shm_send,
        .progress = shm_progress,
        .reserve = shm_reserve,
        .commit = shm_commit,
        .arm = shm_arm,
        .nudge = shm_nudge,
        .expose = shm_expose,
        .get = shm_get,
        .put = shm_put,
    };
    static const struct keel_plugin plugin = {sizeof plugin, "transport", "shm", &operations};

    services = host;
    return &plugin;
}

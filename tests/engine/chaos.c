/* A transport that does all that the API allows to be awkward: it refuses, delays and reorders
 * packets at random, and moves long messages in bulk or by a get that ends later, or declines to.
 * It has no memory of its own to pack into, and sleeps on a descriptor. */
#include <keel/transport.h>

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define PAYLOAD_LIMIT 6000
#define HELD_LIMIT 12

/* A piece of a bulk transfer has its id and offset for a header. */
struct datagram {
    int32_t sender;
    uint32_t label;
    struct keel_header header;
    bool is_bulk;
    char payload[PAYLOAD_LIMIT];
};

struct held {
    int receiver;
    size_t size;
    struct datagram datagram;
};

struct transfer {
    enum {
        BULK_SEND,
        BULK_RECEIVE,
        GET
    } kind;
    int peer;
    uint64_t id;
    struct keel_buffer buffer;
    size_t moved;
    struct keel_ticket *ticket;
    LIST_ENTRY(transfer) entry;
};

struct keel_link {
    int rank;
    int local_rank;
};

static struct keel_transport {
    const struct keel_transport_host *host;
    int socket;
    uint64_t random;
    struct keel_link *links;
    struct held held[HELD_LIMIT];
    int held_count;
    LIST_HEAD(, transfer) transfers;
} chaos;

static int random_below(int limit)
{
    chaos.random = chaos.random * 6364136223846793005U + 1442695040888963407U;
    return (int)(chaos.random >> 33) % limit;
}

static struct sockaddr_un address_of(int rank)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "keel-chaos-%" PRIx64 "-%d",
             chaos.host->self.job, rank);
    return address;
}

static struct keel_transport *open_chaos(const struct keel_transport_host *host,
                                         struct keel_transport_traits *traits,
                                         struct keel_error *error)
{
    chaos.host = host;
    chaos.random = (uint64_t)host->self.rank;
    chaos.socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    chaos.links = calloc((size_t)host->node->arena->local_size, sizeof *chaos.links);

    struct sockaddr_un address = address_of(host->self.rank);
    if (!chaos.links || bind(chaos.socket, (struct sockaddr *)&address, sizeof address) != 0) {
        keel_fail(error, "cannot open a socket: %s", strerror(errno));
        return NULL;
    }

    traits->payload_limit = PAYLOAD_LIMIT;
    traits->whole_size = 1000;
    traits->eager_limit = 10000;
    traits->unordered = true;
    traits->descriptor = chaos.socket;
    traits->address_size = sizeof(int);
    memcpy(traits->address, &host->node->arena->local_rank, sizeof(int));
    return &chaos;
}

static void close_chaos(struct keel_transport *transport)
{
    close(transport->socket);
    free(transport->links);
}

static struct keel_link *connect_chaos(struct keel_transport *transport,
                                       struct keel_process process, const void *address,
                                       size_t size)
{
    int local_rank = 0;

    memcpy(&local_rank, address, MIN(size, sizeof local_rank));
    transport->links[local_rank] = (struct keel_link){process.rank, local_rank};
    return &transport->links[local_rank];
}

static bool hold(int receiver, bool is_bulk, uint32_t label, struct keel_header header,
                 const void *payload, size_t size)
{
    if (chaos.held_count == HELD_LIMIT)
        return false;

    struct held *held = &chaos.held[chaos.held_count++];
    *held = (struct held){receiver, size, {chaos.host->self.rank, label, header, is_bulk, {0}}};
    if (size > 0)
        memcpy(held->datagram.payload, payload, size);
    return true;
}

/* Sends what is held, in any order. A rank that has ended needs nothing more. */
static bool release(void)
{
    bool sent = false;

    for (int tries = chaos.held_count; tries > 0; tries--) {
        struct held *held = &chaos.held[random_below(chaos.held_count)];
        struct sockaddr_un address = address_of(held->receiver);

        if (sendto(chaos.socket, &held->datagram, offsetof(struct datagram, payload) + held->size,
                   0, (struct sockaddr *)&address, sizeof address) >= 0 ||
            errno != EAGAIN) {
            *held = chaos.held[--chaos.held_count];
            sent = true;
        }
    }
    return sent;
}

static bool refused;

static enum keel_result send_packet(struct keel_link *link, uint32_t label,
                                    struct keel_header header, const void *payload, size_t size)
{
    if (random_below(5) > 0 && hold(link->rank, false, label & ~KEEL_MORE, header, payload, size))
        return KEEL_PENDING;

    refused = true;
    return KEEL_RETRY;
}

static void store_bulk(const struct datagram *datagram, size_t size)
{
    struct transfer *transfer;

    LIST_FOREACH (transfer, &chaos.transfers, entry) {
        if (transfer->kind == BULK_RECEIVE && transfer->peer == datagram->sender &&
            transfer->id == datagram->header.words[0]) {
            memcpy((char *)transfer->buffer.address + datagram->header.words[1], datagram->payload,
                   size);
            transfer->moved += size;
            return;
        }
    }
    abort();
}

static bool receive(void)
{
    struct datagram datagram;
    ssize_t length = recv(chaos.socket, &datagram, sizeof datagram, 0);

    if (length < 0)
        return false;

    size_t size = (size_t)length - offsetof(struct datagram, payload);
    struct keel_process sender = {chaos.host->self.job, datagram.sender};
    if (datagram.is_bulk)
        store_bulk(&datagram, size);
    else
        chaos.host->deliver(chaos.host->peer(sender), datagram.label, datagram.header,
                            datagram.payload, size);
    return true;
}

static bool advance(struct transfer *transfer)
{
    size_t size = MIN(transfer->buffer.size - transfer->moved, PAYLOAD_LIMIT);

    if (size == 0) {
        LIST_REMOVE(transfer, entry);
        chaos.host->complete(transfer->ticket);
        free(transfer);
        return true;
    }

    if (transfer->kind != BULK_SEND ||
        !hold(transfer->peer, true, 0, (struct keel_header){{transfer->id, transfer->moved}},
              (char *)transfer->buffer.address + transfer->moved, size))
        return false;
    transfer->moved += size;
    return true;
}

static bool progress(struct keel_transport *transport)
{
    bool moved = refused && transport->held_count == 0;

    refused = false;
    moved |= release();
    for (int i = 0; i < HELD_LIMIT && receive(); i++)
        moved = true;

    for (struct transfer *each = LIST_FIRST(&transport->transfers), *next; each; each = next) {
        next = LIST_NEXT(each, entry);
        moved |= advance(each);
    }
    return moved;
}

static bool is_drained(struct keel_transport *transport)
{
    return transport->held_count == 0;
}

static bool arm(struct keel_transport *transport)
{
    return is_drained(transport) && !refused && LIST_EMPTY(&transport->transfers);
}

static void nudge(struct keel_link *link)
{
    chaos.host->node->nudge(link->local_rank);
}

static enum keel_result begin(struct transfer model)
{
    struct transfer *transfer = malloc(sizeof *transfer);

    if (!transfer)
        abort();
    *transfer = model;
    LIST_INSERT_HEAD(&chaos.transfers, transfer, entry);
    return KEEL_PENDING;
}

static enum keel_result bulk_receive(struct keel_link *link, uint64_t id,
                                     const struct keel_buffer *buffer, struct keel_ticket *ticket)
{
    if (random_below(3) == 0)
        return KEEL_FAILED;
    return begin((struct transfer){BULK_RECEIVE, link->rank, id, *buffer, .ticket = ticket});
}

static enum keel_result bulk_send(struct keel_link *link, uint64_t id,
                                  const struct keel_buffer *buffer, struct keel_ticket *ticket)
{
    return begin((struct transfer){BULK_SEND, link->rank, id, *buffer, .ticket = ticket});
}

static void expose(struct keel_link *link, const struct keel_buffer *buffer, struct keel_key *key)
{
    (void)link;
    key->access = random_below(2) ? KEEL_ACCESS_DEVICE : KEEL_ACCESS_NONE;
    key->size = sizeof buffer->address;
    memcpy(key->bytes, &buffer->address, key->size);
}

static enum keel_result get(struct keel_link *link, const struct keel_buffer *to,
                            const struct keel_key *from, size_t offset, struct keel_ticket *ticket)
{
    uintptr_t address;

    memcpy(&address, from->bytes, sizeof address);
    if (random_below(3) == 0 ||
        !chaos.host->node->read_memory(link->local_rank, to->address, address + offset, to->size))
        return KEEL_FAILED;
    return begin((struct transfer){GET, .ticket = ticket});
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_transport_operations operations = {
        .size = sizeof operations,
        .open = open_chaos,
        .close = close_chaos,
        .connect = connect_chaos,
        .send = send_packet,
        .progress = progress,
        .arm = arm,
        .is_drained = is_drained,
        .nudge = nudge,
        .bulk_receive = bulk_receive,
        .bulk_send = bulk_send,
        .expose = expose,
        .get = get,
    };
    static const struct keel_plugin plugin = {sizeof plugin, "transport", "chaos", &operations};

    (void)host;
    return &plugin;
}

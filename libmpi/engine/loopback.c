#include "engine/loopback.h"

#include "engine/sleep.h"

#include <keel/bytes.h>

#include <stdlib.h>
#include <sys/queue.h>

#define PAYLOAD_LIMIT ((size_t)16 << 10)

struct packet {
    STAILQ_ENTRY(packet) entry;
    uint32_t label;
    struct keel_header header;
    size_t size;
    char payload[];
};

/* The engine's credit bounds the queue. There is one transport, and it is its own link. */
static struct keel_transport {
    const struct keel_transport_host *host;
    struct keel_peer *self;
    STAILQ_HEAD(, packet) packets;
} loopback = {.packets = STAILQ_HEAD_INITIALIZER(loopback.packets)};

static struct keel_transport *open_loopback(const struct keel_transport_host *host,
                                            struct keel_transport_traits *traits,
                                            struct keel_error *error)
{
    (void)error;
    traits->payload_limit = traits->whole_size = PAYLOAD_LIMIT;
    traits->eager_limit = 4 * PAYLOAD_LIMIT;
    traits->address_size = 1;

    loopback.host = host;
    loopback.self = host->peer(host->self);
    return &loopback;
}

static void close_loopback(struct keel_transport *transport)
{
    (void)transport;
}

static struct keel_link *connect_loopback(struct keel_transport *transport,
                                          struct keel_process process, const void *address,
                                          size_t address_size)
{
    (void)process, (void)address, (void)address_size;
    return (struct keel_link *)transport;
}

static enum keel_result send_packet(struct keel_link *link, uint32_t label,
                                    struct keel_header header, const void *payload, size_t size)
{
    struct packet *packet = malloc(sizeof *packet + size);

    (void)link;
    if (!packet) {
        loopback.host->fail(loopback.self, "out of memory");
        return KEEL_RETRY;
    }

    *packet = (struct packet){.label = label & ~KEEL_MORE, .header = header, .size = size};
    keel_copy(packet->payload, payload, size);
    STAILQ_INSERT_TAIL(&loopback.packets, packet, entry);
    sleepers_stir();
    return KEEL_DONE;
}

static bool progress(struct keel_transport *transport)
{
    bool any = !STAILQ_EMPTY(&transport->packets);
    bool more = true;
    struct packet *packet;

    while (more && (packet = STAILQ_FIRST(&transport->packets))) {
        STAILQ_REMOVE_HEAD(&transport->packets, entry);
        more = transport->host->deliver(transport->self, packet->label, packet->header,
                                        packet->payload, packet->size);
        free(packet);
    }
    return any;
}

/* Another thread that sends stirs the sleeper. */
static bool arm(struct keel_transport *transport)
{
    (void)transport;
    return true;
}

static void expose(struct keel_link *link, const struct keel_buffer *buffer, struct keel_key *key)
{
    (void)link;
    key->access = KEEL_ACCESS_MAPPED;
    key->size = sizeof buffer->address;
    memcpy(key->bytes, &buffer->address, key->size);
}

static enum keel_result get(struct keel_link *link, const struct keel_buffer *to,
                            const struct keel_key *from, size_t offset, struct keel_ticket *ticket)
{
    const char *address;

    (void)link, (void)ticket;
    memcpy(&address, from->bytes, sizeof address);
    memmove(to->address, address + offset, to->size);
    return KEEL_DONE;
}

const struct keel_transport_operations loopback_operations = {
    .size = sizeof loopback_operations,
    .open = open_loopback,
    .close = close_loopback,
    .connect = connect_loopback,
    .send = send_packet,
    .progress = progress,
    .arm = arm,
    .expose = expose,
    .get = get,
};

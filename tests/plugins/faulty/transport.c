#include "faulty.h"

#include <keel/transport.h>

static const struct keel_transport_operations *sound;
static const struct keel_transport_host *real_host;
static struct keel_transport *opened;

static bool deliver(struct keel_peer *from, uint32_t label, struct keel_header header,
                    const void *payload, size_t size)
{
    if (is("repeats"))
        real_host->deliver(from, label, header, payload, size);
    if (is("corrupts") && size == 300)
        ((char *)payload)[299] ^= 1;
    if (is("mistakes-sender"))
        from = real_host->peer(real_host->self);

    return real_host->deliver(from, is("clips-label") ? label & 0xffff : label, header, payload,
                              size);
}

static void complete(struct keel_ticket *ticket)
{
    real_host->complete(ticket);
    if (is("completes-twice"))
        real_host->complete(ticket);
}

static struct keel_transport *open_transport(const struct keel_transport_host *host,
                                             struct keel_transport_traits *traits,
                                             struct keel_error *error)
{
    static struct keel_transport_host between;
    int ends[2];

    if (is("fails-silently"))
        return NULL;

    real_host = host;
    between = *host;
    between.deliver = deliver;
    between.complete = complete;
    opened = sound->open(&between, traits, error);

    if (is("small-payloads"))
        traits->payload_limit = 100;
    if (is("dead-descriptor") && pipe(ends) == 0)
        traits->descriptor = ends[0];
    traits->unordered = is("unordered");
    return opened;
}

static struct keel_link *connect_to(struct keel_transport *transport, struct keel_process process,
                                    const void *address, size_t size)
{
    if (is("one-sided") && real_host->self.rank == 0)
        return NULL;
    return sound->connect(transport, process, address, size);
}

/* Lets the next packet, or else the next progress, overtake an empty one. */
static struct {
    struct keel_link *link;
    uint32_t label;
    struct keel_header header;
} held;

static void send_held(void)
{
    if (held.link && sound->send(held.link, held.label, held.header, NULL, 0) != KEEL_RETRY)
        held.link = NULL;
}

static enum keel_result send_packet(struct keel_link *link, uint32_t label,
                                    struct keel_header header, const void *payload, size_t size)
{
    enum keel_result result;

    misbehave();
    if ((is("overtakes") || is("unordered")) && size == 0 && !held.link) {
        held.link = link;
        held.label = label;
        held.header = header;
        return KEEL_PENDING;
    }

    do
        result = sound->send(link, label, header, payload, size);
    while (result == KEEL_RETRY && is("blocks"));

    if (is("delivers-in-send"))
        sound->progress(opened);
    return result;
}

static bool progress(struct keel_transport *transport)
{
    send_held();
    return sound->progress(transport) && !is("modest");
}

static void *reserve(struct keel_link *link, size_t *size)
{
    void *room = sound->reserve(link, size);

    *size += is("generous");
    return room;
}

static bool arm(struct keel_transport *transport)
{
    return is("forgets-to-arm") || sound->arm(transport);
}

static void nudge(struct keel_link *link)
{
    if (!is("forgets-to-nudge"))
        sound->nudge(link);
}

static bool is_drained(struct keel_transport *transport)
{
    return is("drains-early") || sound->is_drained(transport);
}

static enum keel_result bulk_send(struct keel_link *link, uint64_t id,
                                  const struct keel_buffer *buffer, struct keel_ticket *ticket)
{
    enum keel_result result = sound->bulk_send(link, id, buffer, ticket);

    return is("done-early") ? KEEL_DONE : result;
}

static enum keel_result get(struct keel_link *link, const struct keel_buffer *to,
                            const struct keel_key *from, size_t offset, struct keel_ticket *ticket)
{
    return sound->get(link, to, from, is("ignores-offset") ? 0 : offset, ticket);
}

static enum keel_result put(struct keel_link *link, const struct keel_buffer *from,
                            const struct keel_key *to, size_t offset, struct keel_ticket *ticket)
{
    if (is("overruns"))
        sound->put(link, from, to, offset + 1, ticket);
    return sound->put(link, from, to, offset, ticket);
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static struct keel_transport_operations table;
    static const struct keel_plugin plugin = {sizeof plugin, "transport", "faulty", &table};

    sound = sound_operations(host);
    table = *sound;
    table.open = open_transport;
    table.connect = connect_to;
    table.send = send_packet;
    table.progress = progress;
    table.arm = arm;

    if (sound->reserve) {
        table.reserve = reserve;
        table.nudge = nudge;
        table.get = get;
        table.put = put;
    } else {
        table.is_drained = is_drained;
        table.bulk_send = bulk_send;
    }

    if (is("half-a-pair"))
        table.commit = NULL;

    /* As if built before any optional operation existed. What lies beyond must not be called. */
    if (is("older")) {
        table.size = offsetof(struct keel_transport_operations, disconnect);
        memset((char *)&table + table.size, 0xff, sizeof table - table.size);
    }
    return &plugin;
}

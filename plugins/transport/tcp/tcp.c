/* The transport over TCP: opening it, progress, and ending. */
#include "tcp.h"

#include <errno.h>
#include <pthread.h>
#include <sodium.h>
#include <unistd.h>

/* One round in this many asks about all connections, while one of them has all the traffic. */
#define SURVEY_EVERY 8

#define EAGER_LIMIT PAYLOAD_LIMIT

static const struct keel_host *services;

/* For a child of fork. */
static struct keel_transport *current;

static void close_handshakes(const struct handshakes *handshakes)
{
    struct handshake *handshake;

    TAILQ_FOREACH (handshake, handshakes, entry)
        close(handshake->watched.descriptor);
}

static void close_descriptors(void)
{
    if (!current)
        return;

    for (struct keel_link *link = current->links; link; link = link->hh.next) {
        close_handshakes(&link->dialing.attempts);
        close(link->connection.descriptor);
    }
    close_handshakes(&current->strangers);
    close(current->listener.descriptor);
    close(current->timer.descriptor);
    close(current->epoll);
    current = NULL;
}

/* The host closes only a transport that it has not used. */
static void tcp_close(struct keel_transport *transport)
{
    close_descriptors();
    free(transport);
}

static bool set_up(struct keel_transport *transport, struct keel_error *error)
{
    if (!events_open(transport) || (errno = pthread_atfork(NULL, NULL, close_descriptors)))
        return keel_fail(error, "cannot watch sockets: %s", strerror(errno));
    if (sodium_init() < 0)
        return keel_fail(error, "libsodium cannot start");

    return find_whereabouts(&transport->whereabouts, services->text_setting(services, "interfaces"),
                            services->text_setting(services, "exclude"), error) &&
           listen_within(transport, services->text_setting(services, "ports"), error);
}

static struct keel_transport *tcp_open(const struct keel_transport_host *host,
                                       struct keel_transport_traits *traits,
                                       struct keel_error *error)
{
    struct keel_transport *transport = current = calloc(1, sizeof *transport);

    if (!transport) {
        keel_fail(error, "out of memory");
        return NULL;
    }

    transport->host = host;
    transport->services = services;
    transport->outage_ms = services->number_setting(services, "outage") / 1000000;
    transport->listener.descriptor = -1;
    TAILQ_INIT(&transport->strangers);
    TAILQ_INIT(&transport->finished);
    STAILQ_INIT(&transport->spare_pieces[0]);
    STAILQ_INIT(&transport->spare_pieces[1]);

    if (!set_up(transport, error)) {
        tcp_close(transport);
        return NULL;
    }

    traits->payload_limit = traits->whole_size = PAYLOAD_LIMIT;
    traits->eager_limit = EAGER_LIMIT;
    traits->costly_progress = true;
    traits->descriptor = transport->epoll;
    traits->address_size = whereabouts_size(&transport->whereabouts);
    memcpy(traits->address, &transport->whereabouts, traits->address_size);
    return transport;
}

static struct keel_link *tcp_connect(struct keel_transport *transport, struct keel_process process,
                                     const void *address, size_t size)
{
    struct keel_link *link = link_to(transport, process);

    if (link && link->whereabouts)
        return link;

    struct whereabouts *whereabouts = link ? malloc(sizeof *whereabouts) : NULL;
    if (!whereabouts)
        transport->host->fail(NULL, "out of memory");
    if (!whereabouts || !read_whereabouts(whereabouts, address, size, &transport->whereabouts)) {
        free(whereabouts);
        return NULL;
    }

    link->whereabouts = whereabouts;
    return link;
}

/* Reading the one connection that has had the latest traffic saves a system call on its latency.
 * But a result of false must hold for all of them. */
static bool tcp_progress(struct keel_transport *transport)
{
    bool moved = write_held(transport);
    struct keel_link *busiest = transport->busiest;

    if (++transport->round % SURVEY_EVERY != 0 && busiest && read_in(busiest))
        return true;
    return handle_events(transport) || moved;
}

/* The descriptor is readable whenever there is work. */
static bool tcp_arm(struct keel_transport *transport)
{
    (void)transport;
    return true;
}

/* The farewell also tells each peer all that has arrived from it. */
static void tcp_drain(struct keel_transport *transport)
{
    transport->is_draining = true;
    for (struct keel_link *link = transport->links; link; link = link->hh.next)
        if (!link->is_gone)
            send_signal(link, FRAME_FAREWELL);
}

/* A peer that has said farewell needs nothing more, unless it comes back. */
static bool tcp_is_drained(struct keel_transport *transport)
{
    for (const struct keel_link *link = transport->links; link; link = link->hh.next)
        if (has_data_at_stake(link) &&
            !(link->may_be_gone && link->out.written >= link->out.end_of_data))
            return false;
    return true;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_transport_operations operations = {
        .size = sizeof operations,
        .open = tcp_open,
        .close = tcp_close,
        .connect = tcp_connect,
        .send = tcp_send,
        .progress = tcp_progress,
        .arm = tcp_arm,
        .drain = tcp_drain,
        .is_drained = tcp_is_drained,
        .bulk_receive = tcp_bulk_receive,
        .bulk_send = tcp_bulk_send,
    };
    static const struct keel_plugin plugin = {sizeof plugin, "transport", "tcp", &operations};

    services = host;
    return &plugin;
}

/* A transport with only the required operations. Each rank has one local datagram socket, on which
 * Linux neither loses nor reorders. */
#include <keel/transport.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define PAYLOAD_LIMIT 16384
#define BATCH 32

struct address {
    uint64_t token;
    int local_rank;
    socklen_t length;
    struct sockaddr_un name;
};

struct envelope {
    uint64_t token; /* anybody can write to the socket, but only the job knows this */
    int32_t sender;
    uint32_t label;
    struct keel_header header;
};

struct keel_link {
    struct keel_transport *transport;
    struct address address;
};

struct keel_transport {
    const struct keel_transport_host *host;
    int socket;
    struct address address;
    struct keel_link links[]; /* by local rank */
};

/* A random number that the node's ranks share, or 0. The first rank to come draws it. */
static uint64_t agree_on_token(const struct keel_arena *arena)
{
    uint64_t offset = arena->area("transport.unix", sizeof(uint64_t));
    _Atomic uint64_t *token = keel_arena_at(arena, offset);
    uint64_t proposal;

    if (!offset || getentropy(&proposal, sizeof proposal) != 0)
        return 0;

    atomic_compare_exchange_strong(token, &(uint64_t){0}, proposal | 1);
    return *token;
}

/* Given no name, Linux chooses one. */
static bool open_socket(struct keel_transport *transport)
{
    struct address *address = &transport->address;
    struct sockaddr *name = (struct sockaddr *)&address->name;

    address->name.sun_family = AF_UNIX;
    address->length = sizeof address->name;
    transport->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    return transport->socket >= 0 && bind(transport->socket, name, sizeof(sa_family_t)) == 0 &&
           getsockname(transport->socket, name, &address->length) == 0;
}

static void close_transport(struct keel_transport *transport)
{
    close(transport->socket);
    free(transport);
}

static struct keel_transport *open_transport(const struct keel_transport_host *host,
                                             struct keel_transport_traits *traits,
                                             struct keel_error *error)
{
    const struct keel_arena *arena = host->node->arena;
    struct keel_transport *transport =
        calloc(1, sizeof *transport + (size_t)arena->local_size * sizeof(struct keel_link));

    if (!transport) {
        keel_fail(error, "out of memory");
        return NULL;
    }

    transport->host = host;
    transport->address.local_rank = arena->local_rank;
    transport->address.token = agree_on_token(arena);
    if (!open_socket(transport) || !transport->address.token) {
        keel_fail(error, "cannot set up a local socket: %s", strerror(errno));
        close_transport(transport);
        return NULL;
    }

    traits->payload_limit = traits->whole_size = traits->eager_limit = PAYLOAD_LIMIT;
    traits->costly_progress = true;
    traits->descriptor = transport->socket;
    traits->address_size = sizeof transport->address;
    memcpy(traits->address, &transport->address, sizeof transport->address);
    return transport;
}

static struct keel_link *connect_to(struct keel_transport *transport, struct keel_process process,
                                    const void *bytes, size_t size)
{
    struct address address = {0};

    (void)process;
    if (size == sizeof address)
        memcpy(&address, bytes, size);
    if (address.token != transport->address.token)
        return NULL;

    transport->links[address.local_rank] = (struct keel_link){transport, address};
    return &transport->links[address.local_rank];
}

static enum keel_result send_packet(struct keel_link *link, uint32_t label,
                                    struct keel_header header, const void *payload, size_t size)
{
    const struct keel_transport_host *host = link->transport->host;
    struct envelope envelope = {link->address.token, host->self.rank, label & ~KEEL_MORE, header};
    struct iovec parts[] = {{&envelope, sizeof envelope}, {(void *)payload, size}};
    struct msghdr message = {
        .msg_name = &link->address.name,
        .msg_namelen = link->address.length,
        .msg_iov = parts,
        .msg_iovlen = 2,
    };

    /* A peer that is gone has either finished, or mpiexec is ending the job. */
    if (sendmsg(link->transport->socket, &message, MSG_NOSIGNAL) >= 0 || errno == ECONNREFUSED)
        return KEEL_DONE;

    if (errno != EAGAIN)
        host->fail(NULL, strerror(errno));
    return KEEL_RETRY;
}

static bool progress(struct keel_transport *transport)
{
    const struct keel_transport_host *host = transport->host;
    struct {
        struct envelope envelope;
        char payload[PAYLOAD_LIMIT];
    } packet;
    int count = 0;

    for (bool wants_more = true; wants_more && count < BATCH; count++) {
        ssize_t size = recv(transport->socket, &packet, sizeof packet, 0);
        const struct envelope *envelope = &packet.envelope;

        if (size < 0)
            break;
        if ((size_t)size < sizeof *envelope || envelope->token != transport->address.token)
            continue;

        struct keel_peer *from =
            host->peer((struct keel_process){host->self.job, envelope->sender});

        wants_more = host->deliver(from, envelope->label, envelope->header, packet.payload,
                                   (size_t)size - sizeof *envelope);
    }
    return count > 0;
}

const struct keel_plugin *keel_plugin_v1(const struct keel_host *host)
{
    static const struct keel_transport_operations operations = {
        .size = sizeof operations,
        .open = open_transport,
        .close = close_transport,
        .connect = connect_to,
        .send = send_packet,
        .progress = progress,
    };
    static const struct keel_plugin plugin = {sizeof plugin, "transport", "unix", &operations};

    (void)host;
    return &plugin;
}

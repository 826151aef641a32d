/* The listening end. Whoever connects is a stranger until it has proved itself, and a stranger can
 * do nothing but be dropped. A rank that is dropped by mistake dials again. */
#include "tcp.h"

#include <errno.h>
#include <sodium.h>
#include <sys/epoll.h>
#include <unistd.h>

#define STRANGER_LIMIT 256
#define STRANGER_TICKS (10000 / TICK_MS)

static void drop(struct keel_transport *transport, struct handshake *stranger)
{
    handshake_end(transport, &transport->strangers, stranger);
    transport->stranger_count--;
}

void age_strangers(struct keel_transport *transport)
{
    for (struct handshake *each = TAILQ_FIRST(&transport->strangers), *next; each; each = next) {
        next = TAILQ_NEXT(each, entry);
        if (++each->ticks > STRANGER_TICKS)
            drop(transport, each);
    }
}

static struct keel_process caller_of(const struct handshake *stranger)
{
    return (struct keel_process){stranger->hello.dialer_job, stranger->hello.dialer_rank};
}

static const unsigned char *secret_due_from(const struct keel_transport_host *host,
                                            const struct handshake *stranger)
{
    struct keel_process caller = caller_of(stranger);

    return caller.job == host->self.job ? host->secret(caller) : host->door_secret;
}

/* Each step gives EAGAIN if the stranger is to stay. */
static int challenge(const struct keel_transport_host *host, struct handshake *stranger)
{
    const struct hello *hello = &stranger->hello;
    int error = handshake_read(stranger, &stranger->hello, sizeof *hello);

    if (error)
        return error;

    const unsigned char *secret = secret_due_from(host, stranger);
    if (hello->magic != WIRE_MAGIC || hello->listener_job != host->self.job ||
        hello->listener_rank != host->self.rank || !secret)
        return EPROTO;

    randombytes_buf(stranger->challenge.nonce, NONCE_SIZE);
    seal(stranger, BY_LISTENER, secret, stranger->challenge.seal);
    stranger->stage = AWAITS_PROOF;

    error = handshake_write(stranger, &stranger->challenge, sizeof stranger->challenge);
    return error ? error : EAGAIN;
}

static int judge(struct keel_transport *transport, struct handshake *stranger)
{
    const struct proof *proof = &stranger->proof;
    const unsigned char *secret = secret_due_from(transport->host, stranger);
    int error = handshake_read(stranger, &stranger->proof, sizeof *proof);

    if (error)
        return error;
    if (!secret || !is_sealed(stranger, BY_DIALER, secret, proof->seal))
        return EACCES;

    struct keel_link *link = link_to(transport, caller_of(stranger));
    if (!link)
        return ENOMEM;

    bool wins = proof->position.ballot > link->ballot;
    struct position verdict = {wins ? proof->position.ballot : 0, link->in.received};

    error = handshake_write(stranger, &verdict, sizeof verdict);
    if (wins && !error) {
        link->ballot = verdict.ballot;
        link_resume(link, stranger, proof->position.received);
    }
    return error;
}

static void hear_stranger(struct keel_transport *transport, struct watched *watched,
                          uint32_t events)
{
    struct handshake *stranger = (struct handshake *)watched;
    int error = stranger->stage == AWAITS_HELLO ? challenge(transport->host, stranger)
                                                : judge(transport, stranger);

    (void)events;
    if (error != EAGAIN)
        drop(transport, stranger);
}

static void accept_one(struct keel_transport *transport, struct watched *listener, uint32_t events)
{
    int socket = accept4(listener->descriptor, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    bool is_full = socket < 0 && (errno == EMFILE || errno == ENFILE);

    (void)events;
    if (is_full && transport->stranger_count == 0)
        transport->host->fail(NULL, "no descriptor is left for a connection; raise ulimit -n");
    else if (is_full || transport->stranger_count == STRANGER_LIMIT)
        drop(transport, TAILQ_FIRST(&transport->strangers));
    if (socket < 0)
        return;

    struct handshake *stranger = handshake_new(transport, &transport->strangers,
                                               (struct watched){socket, hear_stranger}, EPOLLIN);
    if (stranger) {
        stranger->stage = AWAITS_HELLO;
        transport->stranger_count++;
    }
}

/* One socket for both families, where the system has IPv6. -1, with errno set, on failure. */
static int listen_on(uint16_t *port)
{
    union socket_address address = {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(*port)}};
    socklen_t length = sizeof address.v6;
    int type = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
    int listener = socket(AF_INET6, type, 0);

    if (listener >= 0) {
        setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &(int){false}, sizeof(int));
    } else {
        address.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(*port)};
        length = sizeof address.v4;
        listener = socket(AF_INET, type, 0);
    }
    if (listener < 0)
        return -1;

    /* An earlier job's connections may linger on a fixed port. */
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){*port != 0}, sizeof(int));
    if (bind(listener, &address.any, length) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, &address.any, &length) != 0) {
        close(listener);
        return -1;
    }

    *port = ntohs(address.any.sa_family == AF_INET ? address.v4.sin_port : address.v6.sin6_port);
    return listener;
}

static bool parse_ports(const char *text, long *first, long *last)
{
    char *end;

    *first = *last = strtol(text, &end, 10);
    end += strspn(end, " ");
    if (*end == '-' || *end == ':')
        *last = strtol(end + 1, &end, 10);
    return !*text || (!*end && *first > 0 && *first <= *last && *last <= UINT16_MAX);
}

bool listen_within(struct keel_transport *transport, const char *ports, struct keel_error *error)
{
    struct watched *listener = &transport->listener;
    long first;
    long last;

    if (!parse_ports(ports, &first, &last))
        return keel_fail(error, "transport.tcp.ports is \"%s\"; give a range such as 50000-50255",
                         ports);

    /* Each rank of the node starts at another port, and goes round. */
    long count = last - first + 1;
    for (long i = 0; i < count && listener->descriptor < 0; i++) {
        transport->whereabouts.port =
            (uint16_t)(first + (transport->host->node->arena->local_rank + i) % count);
        *listener = (struct watched){listen_on(&transport->whereabouts.port), accept_one};
    }

    if (listener->descriptor >= 0 && watch(transport, listener, EPOLLIN))
        return true;
    return keel_fail(error, "cannot listen on %s%s on %s: %s%s", *ports ? "any port of " : "a port",
                     ports, transport->whereabouts.host, strerror(errno),
                     *ports ? "; transport.tcp.ports needs one for each rank of a host" : "");
}

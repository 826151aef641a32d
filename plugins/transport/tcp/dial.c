/* The dialing end. It tries a peer's addresses in rounds, one more at each tick or failure, and
 * takes the first at which the right rank answers. */
#include "tcp.h"

#include <errno.h>
#include <sodium.h>
#include <sys/epoll.h>
#include <sys/param.h>

/* Attempts that have had no answer are begun afresh after this long, since TCP backs off. */
#define ROUND_TICKS (2000 / TICK_MS)

/* A process of another job counts as ended once its host has refused connections for this long. */
#define REFUSAL_TICKS (500 / TICK_MS)

static void hear_listener(struct keel_transport *transport, struct watched *watched,
                          uint32_t events);

static void end_attempt(struct handshake *attempt)
{
    struct keel_link *link = attempt->link;

    handshake_end(link->transport, &link->dialing.attempts, attempt);
}

static void end_attempts_but(struct keel_link *link, const struct handshake *kept)
{
    for (struct handshake *each = TAILQ_FIRST(&link->dialing.attempts), *next; each; each = next) {
        next = TAILQ_NEXT(each, entry);
        if (each != kept)
            end_attempt(each);
    }
    link->dialing.next_address = link->whereabouts->count;
}

void stop_dialing(struct keel_link *link)
{
    if (!link->dialing.is_active)
        return;

    end_attempts_but(link, NULL);
    link->dialing.is_active = false;
    LIST_REMOVE(link, dialing.entry);
}

static int begin_attempt(struct keel_link *link, int index)
{
    union socket_address address;
    socklen_t length =
        socket_address_of(&link->whereabouts->addresses[index], link->whereabouts->port, &address);
    int descriptor = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct handshake *attempt =
        descriptor < 0 ? NULL
                       : handshake_new(link->transport, &link->dialing.attempts,
                                       (struct watched){descriptor, hear_listener}, EPOLLOUT);

    if (!attempt)
        return errno;

    attempt->link = link;
    attempt->address = index;
    if (connect(descriptor, &address.any, length) == 0 || errno == EINPROGRESS)
        return 0;

    int error = errno;
    end_attempt(attempt);
    return error;
}

/* A round begins with the address that worked before. */
static void try_next_address(struct keel_link *link)
{
    struct dialing *dialing = &link->dialing;
    int count = link->whereabouts->count;

    while (dialing->next_address < count) {
        int index = (MAX(dialing->working_address, 0) + dialing->next_address++) % count;
        int error = begin_attempt(link, index);

        if (!error)
            return;
        dialing->errors[index] = error;
    }
}

static void begin_round(struct keel_link *link)
{
    end_attempts_but(link, NULL);
    link->dialing.next_address = 0;
    link->dialing.round_ticks = 0;
    try_next_address(link);
}

void dial(struct keel_link *link)
{
    if (link->dialing.is_active)
        return;

    link->dialing.is_active = true;
    link->dialing.failing_ticks = 0;
    for (int i = 0; i < link->whereabouts->count; i++)
        link->dialing.errors[i] = ETIMEDOUT;

    LIST_INSERT_HEAD(&link->transport->dialing, link, dialing.entry);
    keep_ticking(link->transport);
    begin_round(link);
}

static void give_up(struct keel_link *link)
{
    const struct whereabouts *peer = link->whereabouts;
    char tried[320] = "it has no address but the loopback; ";
    int length = 0;

    for (int i = 0; i < peer->count && length < (int)sizeof tried; i++) {
        int error = link->dialing.errors[i];
        char address[INET6_ADDRSTRLEN];

        length += snprintf(tried + length, sizeof tried - (size_t)length, "%s: %s; ",
                           spell_address(&peer->addresses[i], address),
                           error == EPROTO ? "something else answers" : strerror(error));
    }

    stop_dialing(link);
    link_fail(link,
              "%s could not reach %s, port %d, for %.3g s: %scheck the network and its firewall "
              "(see transport.tcp.ports)",
              link->transport->whereabouts.host, peer->host, peer->port,
              (double)link->transport->outage_ms / 1000, tried);
}

/* The peer's host has taken the connection: the peer is stopped or slow, which is no outage. */
static bool is_kept_waiting(const struct keel_link *link)
{
    struct handshake *attempt;
    bool is_waiting = false;

    TAILQ_FOREACH (attempt, &link->dialing.attempts, entry)
        is_waiting |= attempt->stage != CONNECTING && attempt->ticks++ > 0;
    return is_waiting;
}

static bool is_refusal(int error)
{
    return error == ECONNREFUSED || error == EPROTO;
}

static bool is_refused(const struct keel_link *link)
{
    const struct dialing *dialing = &link->dialing;
    int refusals = 0;

    if (dialing->working_address >= 0)
        return is_refusal(dialing->errors[dialing->working_address]);

    for (int i = 0; i < link->whereabouts->count; i++)
        refusals += is_refusal(dialing->errors[i]);
    return refusals > 0 && refusals == link->whereabouts->count;
}

static void report_end(struct keel_link *link)
{
    stop_dialing(link);
    link_fail(link, "it has ended: nothing of it listens on %s, port %d", link->whereabouts->host,
              link->whereabouts->port);
}

void dial_tick(struct keel_link *link)
{
    struct dialing *dialing = &link->dialing;
    bool is_waiting = is_kept_waiting(link);

    dialing->failing_ticks = is_waiting ? 0 : dialing->failing_ticks + 1;
    dialing->round_ticks = is_waiting ? 0 : dialing->round_ticks + 1;

    if (dialing->failing_ticks * TICK_MS > link->transport->outage_ms)
        give_up(link);
    else if (leads_to_other_job(link) && dialing->failing_ticks > REFUSAL_TICKS && is_refused(link))
        report_end(link);
    else if (dialing->next_address < link->whereabouts->count)
        try_next_address(link);
    else if (TAILQ_EMPTY(&dialing->attempts) || dialing->round_ticks > ROUND_TICKS)
        begin_round(link);
}

/* Each step gives EAGAIN if the attempt is to go on. */
static int say_hello(struct keel_transport *transport, struct handshake *attempt)
{
    struct keel_process self = transport->host->self;
    struct keel_process peer = attempt->link->process;

    attempt->hello = (struct hello){WIRE_MAGIC, self.job, peer.job, self.rank, peer.rank, {0}};
    randombytes_buf(attempt->hello.nonce, NONCE_SIZE);

    int error = 0;
    getsockopt(attempt->watched.descriptor, SOL_SOCKET, SO_ERROR, &error,
               &(socklen_t){sizeof error});
    if (!error)
        error = handshake_write(attempt, &attempt->hello, sizeof attempt->hello);
    if (error)
        return error;

    attempt->stage = AWAITS_CHALLENGE;
    return watch(transport, &attempt->watched, EPOLLIN) ? EAGAIN : errno;
}

/* The two ends' ballots differ in their lowest bit. */
static uint64_t next_ballot(const struct keel_link *link)
{
    struct keel_process self = link->transport->host->self;
    bool is_first = self.job == link->process.job ? self.rank < link->process.rank
                                                  : self.job < link->process.job;

    return (link->ballot / 2 + 1) * 2 + is_first;
}

static int prove(struct keel_transport *transport, struct handshake *attempt)
{
    struct keel_link *link = attempt->link;
    const unsigned char *secret = transport->host->secret(link->process);
    int error = handshake_read(attempt, &attempt->challenge, sizeof attempt->challenge);

    if (error)
        return error == ECONNRESET ? EPROTO : error;
    if (!secret || !is_sealed(attempt, BY_LISTENER, secret, attempt->challenge.seal))
        return EPROTO;

    end_attempts_but(link, attempt);
    link->dialing.working_address = attempt->address;
    link->dialing.failing_ticks = 0;
    link->ballot = next_ballot(link);

    seal(attempt, BY_DIALER, secret, attempt->proof.seal);
    attempt->proof.position = (struct position){link->ballot, link->in.received};
    attempt->stage = AWAITS_VERDICT;
    error = handshake_write(attempt, &attempt->proof, sizeof attempt->proof);
    return error ? error : EAGAIN;
}

/* After a refusal the peer's own connection is likely on its way; if not, a tick dials again. */
static int take_verdict(struct handshake *attempt)
{
    struct keel_link *link = attempt->link;
    int error = handshake_read(attempt, &attempt->verdict, sizeof attempt->verdict);

    if (error)
        return error;
    if (attempt->verdict.ballot != link->ballot)
        return EALREADY;

    link_resume(link, attempt, attempt->verdict.received);
    return 0;
}

/* Nothing listens any more where a peer that has said farewell, or been told it, used to. */
static bool has_ended(const struct keel_link *link, int address, int error)
{
    return error == ECONNREFUSED && (link->may_be_gone || link->transport->is_draining) &&
           (link->dialing.working_address < 0 ? link->ballot > 0
                                              : address == link->dialing.working_address);
}

static void hear_listener(struct keel_transport *transport, struct watched *watched,
                          uint32_t events)
{
    struct handshake *attempt = (struct handshake *)watched;
    struct keel_link *link = attempt->link;
    int error = attempt->stage == CONNECTING         ? say_hello(transport, attempt)
                : attempt->stage == AWAITS_CHALLENGE ? prove(transport, attempt)
                                                     : take_verdict(attempt);

    (void)events;
    if (error == 0 || error == EAGAIN)
        return;

    link->dialing.errors[attempt->address] = error;
    link->is_gone = has_ended(link, attempt->address, error);
    end_attempt(attempt);
    if (!link->is_gone) {
        try_next_address(link);
        return;
    }

    stop_dialing(link);
    if (leads_to_other_job(link))
        transport->host->part(link->peer);
}

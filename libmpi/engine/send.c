#include "engine/send.h"

#include "base/pool.h"
#include "engine/backlog.h"
#include "engine/observation.h"
#include "engine/outbound.h"
#include "engine/passport.h"
#include "engine/progress.h"
#include "engine/segment.h"
#include "engine/transports.h"
#include "error/error.h"

#include <sys/param.h>

/* A message goes in about this many pieces, so that the two ends copy at the same time. */
#define PIECES 2

/* A piece of this size is worth a packet of its own on any transport. */
#define AMPLE_PIECE ((size_t)64 << 10)

/* After this many, a long stream lets the rank look at what it is being sent. */
#define PIECES_PER_ROUND 4

struct outbound {
    struct send *send;
    enum {
        UNOFFERED, /* in the peer's `offering` queue */
        PUSHING,   /* at the head of that queue */
        STREAMING, /* in its `streaming` queue */
        RESTING,
    } stage;
    TAILQ_ENTRY(outbound) queue;

    /* Bytes up to `pushed` go unasked, and the ones from there to `granted` when asked for. */
    size_t pushed;
    size_t pushed_so_far;
    size_t granted;
    size_t granted_so_far;

    /* It is over when it rests and none of these holds. */
    bool awaits_taken;
    bool awaits_recalled;
    bool in_transport;

    bool indexed;
    struct index_entry entry;
    struct passport *passport;
    struct keel_ticket ticket;
};

static struct pool pool = {.block_size = sizeof(struct outbound)};

/* Those that await an answer, by peer and message number. */
static struct index awaiting = EMPTY_INDEX(awaiting);

static size_t outbound_count;

bool outbound_exist(void)
{
    return outbound_count > 0;
}

size_t engine_pending_sends(void)
{
    return outbound_count;
}

void engine_visit_sends(void (*visit)(struct send *send, void *context), void *context)
{
    for (struct index_entry *entry = NULL; (entry = index_next(&awaiting, entry));)
        visit(container_of(entry, struct outbound, entry)->send, context);
}

static struct outbound *outbound_new(struct send *send)
{
    struct outbound *outbound = pool_take(&pool);

    if (!outbound)
        fatal("out of memory for a message to rank %d", send->peer->process);

    *outbound = (struct outbound){.send = send, .stage = RESTING};
    send->outbound = outbound;
    send->completion.done = send->completion.flawless = false;
    peer_await(send->peer, 1);
    outbound_count++;
    return outbound;
}

static void expect_answer(struct outbound *outbound)
{
    const struct send *send = outbound->send;

    if (!outbound->indexed)
        index_append(&awaiting, &outbound->entry, peer_key(send->peer, send->sequence));
    outbound->indexed = true;
}

static struct outbound *answered(const struct peer *peer, uint64_t sequence)
{
    return container_of(index_first(&awaiting, peer_key(peer, sequence)), struct outbound, entry);
}

static void finish_if_over(struct outbound *outbound)
{
    struct send *send = outbound->send;

    if (outbound->stage != RESTING || outbound->awaits_taken || outbound->awaits_recalled ||
        outbound->in_transport)
        return;

    if (outbound->indexed)
        index_remove(&awaiting, &outbound->entry);
    passport_revoke(send->peer, outbound->passport);
    peer_await(send->peer, -1);
    outbound_count--;
    pool_give(&pool, outbound);

    send->outbound = NULL;
    complete(&send->completion);
}

static void leave_queue(struct outbound *outbound)
{
    struct peer *peer = outbound->send->peer;

    if (outbound->stage == STREAMING) {
        TAILQ_REMOVE(&peer->streaming, outbound, queue);
    } else if (outbound->stage != RESTING) {
        TAILQ_REMOVE(&peer->offering, outbound, queue);
        peer_update_quick_limit(peer);
    }
    outbound->stage = RESTING;
}

static void stream_if_granted(struct outbound *outbound)
{
    struct peer *peer = outbound->send->peer;

    if (outbound->stage != RESTING || outbound->granted_so_far >= outbound->granted)
        return;

    outbound->stage = STREAMING;
    TAILQ_INSERT_TAIL(&peer->streaming, outbound, queue);
    backlog_add(peer);
}

/* Sends the next piece between `*position` and `end`, and advances. */
static bool try_piece(const struct send *send, enum packet_kind kind, size_t *position, size_t end)
{
    const struct keel_transport_traits *traits = &send->peer->transport->traits;
    size_t least = MIN(traits->whole_size / 2, AMPLE_PIECE);
    size_t ideal = roundup(MAX(send->data.size / PIECES, least), KEEL_CACHE_LINE);
    size_t size = MIN(MIN(MAX(ideal, KEEL_LEAST_PAYLOAD), traits->payload_limit), end - *position);
    struct stretch stretch = {&send->data, *position, size, false};

    if (try_stretch(send->peer, kind, header_with(send->sequence, *position), &stretch) !=
        ATTEMPT_SENT)
        return false;

    *position += stretch.size;
    return true;
}

static bool may_go_whole(const struct send *send)
{
    return !send->synchronous && send->data.size <= send->peer->transport->traits.whole_size &&
           message_cost(send->data.size) <= send->peer->credit;
}

static enum attempt try_whole(struct send *send)
{
    struct peer *peer = send->peer;
    struct stretch stretch = {&send->data, 0, send->data.size, true};
    uint32_t label = PACKET_WHOLE | (send->urgent ? 0 : KEEL_MORE);
    struct keel_header header = header_of(send->envelope);
    enum attempt attempt;

    if (stretch.size > 0)
        attempt = try_stretch(peer, label, header, &stretch);
    else
        attempt = try_packet(peer, label, header, NULL, 0) ? ATTEMPT_SENT : ATTEMPT_REFUSED;

    if (attempt == ATTEMPT_SENT) {
        peer->credit -= message_cost(stretch.size);
        peer->bytes_sent += stretch.size;
        send->sequence = peer->sent++;
    }
    return attempt;
}

/* A long message sends one piece ahead, to fill the time until the grant. */
static size_t worth_pushing(const struct send *send, const struct passport *passport)
{
    const struct keel_transport_traits *traits = &send->peer->transport->traits;

    if (passport->key.access >= KEEL_ACCESS_MAPPED)
        return 0;
    if (send->data.size <= traits->eager_limit)
        return send->data.size;
    return MIN(traits->payload_limit, MIN(traits->eager_limit / 2, AMPLE_PIECE));
}

static bool try_offer(struct outbound *outbound)
{
    struct send *send = outbound->send;
    struct peer *peer = send->peer;
    struct offer offer;

    passport_clear(&offer.passport);
    if (outbound->passport)
        offer.passport = *outbound->passport;
    else if (send->data.size > peer->transport->traits.eager_limit)
        outbound->passport = passport_issue(peer, &send->data, &offer.passport);

    size_t push = worth_pushing(send, &offer.passport);
    offer.size = send->data.size;
    offer.charged = message_cost(push) <= peer->credit;
    offer.pushed = offer.charged ? push : 0;
    offer.confirm = send->synchronous || !offer.charged || offer.pushed < offer.size;
    offer.contiguous = !send->data.type;

    uint32_t label = PACKET_OFFER | (offer.pushed ? KEEL_MORE : 0);
    if (!try_packet(peer, label, header_of(send->envelope), &offer, SIZE_ON_WIRE(&offer)))
        return false;

    peer->credit -= offer.charged ? message_cost(push) : 0;
    peer->bytes_sent += offer.size;
    send->sequence = peer->sent++;
    outbound->stage = PUSHING;
    outbound->pushed = outbound->granted = outbound->granted_so_far = offer.pushed;
    outbound->awaits_taken = offer.confirm;
    if (offer.confirm)
        expect_answer(outbound);
    return true;
}

static bool try_announcing(struct outbound *outbound)
{
    enum attempt attempt =
        may_go_whole(outbound->send) ? try_whole(outbound->send) : ATTEMPT_TOO_LARGE;

    if (attempt == ATTEMPT_SENT)
        outbound->stage = PUSHING;
    return attempt == ATTEMPT_TOO_LARGE ? try_offer(outbound) : attempt == ATTEMPT_SENT;
}

/* Sends one packet of the message at the head of the `offering` queue. */
static bool try_offering(struct outbound *outbound)
{
    bool sent =
        outbound->stage == UNOFFERED
            ? try_announcing(outbound)
            : try_piece(outbound->send, PACKET_PUSH, &outbound->pushed_so_far, outbound->pushed);

    if (sent && outbound->pushed_so_far == outbound->pushed) {
        leave_queue(outbound);
        stream_if_granted(outbound);
        finish_if_over(outbound);
    }
    return sent;
}

bool outbound_offer_queued(struct peer *peer)
{
    bool sent = false;

    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): one that is freed has left the queue */
    while (!TAILQ_EMPTY(&peer->offering) && try_offering(TAILQ_FIRST(&peer->offering)))
        sent = true;
    return sent;
}

bool outbound_stream_queued(struct peer *peer)
{
    struct outbound *outbound;
    int pieces = 0;

    while (pieces < PIECES_PER_ROUND && (outbound = TAILQ_FIRST(&peer->streaming)) &&
           try_piece(outbound->send, PACKET_DATA, &outbound->granted_so_far, outbound->granted)) {
        pieces++;
        if (outbound->granted_so_far == outbound->granted)
            leave_queue(outbound);
    }
    return pieces > 0;
}

void engine_send_slowly(struct send *send)
{
    struct peer *peer = send->peer;

    /* A rank that only sends has not read the credit that came back. */
    if (unlikely(peer->credit < message_cost(send->data.size)) && peer->link &&
        send->data.size <= peer->transport->traits.eager_limit)
        progress_packets();

    bool first_in_line = peer_connect(peer) && TAILQ_EMPTY(&peer->offering);
    if (first_in_line && may_go_whole(send) && try_whole(send) == ATTEMPT_SENT) {
        complete(&send->completion);
        return;
    }

    struct outbound *outbound = outbound_new(send);
    outbound->stage = UNOFFERED;
    TAILQ_INSERT_TAIL(&peer->offering, outbound, queue);
    peer_update_quick_limit(peer);

    if (peer->link)
        outbound_offer_queued(peer);
    if (!TAILQ_EMPTY(&peer->offering))
        backlog_add(peer);
}

static void end_bulk(struct keel_ticket *ticket)
{
    struct outbound *outbound = container_of(ticket, struct outbound, ticket);

    outbound->in_transport = false;
    finish_if_over(outbound);
}

/* Moves the granted bytes in place, if the grant allows that. */
static void move_without_packets(struct outbound *outbound, const struct grant *grant)
{
    const struct send *send = outbound->send;
    struct peer *peer = send->peer;
    const struct keel_transport_operations *operations = &peer->transport->operations;
    size_t offset = outbound->granted_so_far;
    struct keel_buffer buffer = buffer_at(send->data.base + offset, grant->end - offset);

    if (grant->bulk) {
        outbound->ticket.end = end_bulk;
        outbound->in_transport = operations->bulk_send(peer->link, send->sequence, &buffer,
                                                       &outbound->ticket) == KEEL_PENDING;
        outbound->granted_so_far = grant->end;
    } else if (passport_access(peer, &grant->passport) == KEEL_ACCESS_MAPPED && operations->put &&
               operations->put(peer->link, &buffer, &grant->passport.key, offset, NULL) ==
                   KEEL_DONE) {
        send_control(peer, PACKET_PUT, header_with(send->sequence, buffer.size), NULL, 0);
        outbound->granted_so_far = grant->end;
    }
}

void outbound_granted(struct peer *peer, uint64_t sequence, const struct grant *grant)
{
    struct outbound *outbound = answered(peer, sequence);

    outbound->granted = grant->end;
    if (!outbound->send->data.type && outbound->stage != STREAMING)
        move_without_packets(outbound, grant);
    stream_if_granted(outbound);
}

/* The receiver wants no more, whether or not all has been sent. */
static void stop_sending(struct outbound *outbound)
{
    outbound->awaits_taken = false;
    leave_queue(outbound);
}

void outbound_taken(struct peer *peer, uint64_t sequence)
{
    struct outbound *outbound = answered(peer, sequence);

    stop_sending(outbound);
    finish_if_over(outbound);
}

void outbound_recalled(struct peer *peer, uint64_t sequence, bool dropped)
{
    struct outbound *outbound = answered(peer, sequence);

    outbound->awaits_recalled = false;
    outbound->send->completion.cancelled = dropped;
    if (dropped)
        stop_sending(outbound);
    finish_if_over(outbound);
}

void engine_cancel_send(struct send *send)
{
    if (send->completion.cancelled || (send->outbound && send->outbound->awaits_recalled))
        return;

    struct outbound *outbound = send->outbound ? send->outbound : outbound_new(send);
    if (outbound->stage == UNOFFERED) {
        send->completion.cancelled = true;
        leave_queue(outbound);
        finish_if_over(outbound);
        return;
    }

    outbound->awaits_recalled = true;
    expect_answer(outbound);
    send_control(send->peer, PACKET_RECALL, header_of(send->envelope), &send->sequence,
                 sizeof send->sequence);
}

#include "engine/receive.h"

#include "base/pool.h"
#include "engine/backlog.h"
#include "engine/inbound.h"
#include "engine/observation.h"
#include "error/error.h"

#include <sys/param.h>

#define POOLED_PAYLOAD 64

static struct pool pool = {.block_size = sizeof(struct arrival) + POOLED_PAYLOAD};

/* Keeps a message for a later receive, with room for as much of it as comes unasked. */
static struct arrival *keep(struct peer *peer, struct envelope envelope, uint64_t sequence,
                            size_t size, size_t room)
{
    bool pooled = room <= POOLED_PAYLOAD;
    struct arrival *arrival = pooled ? pool_take(&pool) : malloc(sizeof *arrival + room);

    if (!arrival)
        fatal("out of memory for a message from rank %d that has no receive yet", peer->process);

    arrival->envelope = envelope;
    arrival->size = size;
    arrival->peer = peer;
    arrival->sequence = sequence;
    arrival->inbound = NULL;
    arrival->pooled = pooled;
    match_keep(arrival);

    if (unlikely(engine_observer))
        engine_observer(&(struct happening){UNEXPECTED_MESSAGE, envelope, size});
    return arrival;
}

static void discard(struct arrival *arrival)
{
    if (arrival->pooled)
        pool_give(&pool, arrival);
    else
        free(arrival);
}

static void note_match(struct receive *receive, struct envelope envelope, size_t size)
{
    receive->stage = RECEIVE_MATCHED;
    receive->envelope = envelope;
    receive->message_size = size;
}

static void conclude(struct receive *receive, struct peer *peer, size_t size)
{
    peer_refund(peer, message_cost(size));
    receive->completion.flawless = size <= receive->data.size && !receive->data.type;
    complete(&receive->completion);
}

static void fill(struct receive *receive, struct peer *peer, const void *payload, size_t size)
{
    data_unpack(&receive->data, 0, payload, MIN(size, receive->data.size));
    conclude(receive, peer, size);
}

static void reset(struct receive *receive)
{
    receive->completion.done = false;
    receive->completion.cancelled = false;
}

void engine_receive_arrival(struct receive *receive, struct arrival *arrival)
{
    reset(receive);
    note_match(receive, arrival->envelope, arrival->size);

    if (arrival->inbound)
        inbound_match(arrival->inbound, receive);
    else
        fill(receive, arrival->peer, arrival->payload, arrival->size);
    discard(arrival);
}

static void post(struct receive *receive)
{
    reset(receive);
    match_post(receive);
}

OUT_OF_LINE __attribute__((flatten)) static void receive_kept_or_post(struct receive *receive)
{
    struct arrival *arrival = match_find_arrival(receive->pattern);

    if (arrival) {
        match_take_arrival(arrival);
        engine_receive_arrival(receive, arrival);
    } else {
        post(receive);
    }
}

void engine_receive(struct receive *receive)
{
    if (unlikely(match_has_arrivals()))
        receive_kept_or_post(receive);
    else
        post(receive);
}

void engine_cancel_receive(struct receive *receive)
{
    if (receive->completion.done || receive->stage == RECEIVE_MATCHED)
        return;

    match_withdraw(receive);
    receive->completion.cancelled = true;
    complete(&receive->completion);
}

OUT_OF_LINE __attribute__((flatten)) static bool
receive_any_whole(struct peer *peer, struct envelope envelope, const void *payload, size_t size)
{
    uint64_t sequence = peer->received++;
    struct receive *receive = peer->placed;

    if (unlikely(receive)) {
        peer->placed = NULL;
        conclude(receive, peer, size);
        return true;
    }

    if (!(receive = match_take_receive(envelope))) {
        keel_copy(keep(peer, envelope, sequence, size, size)->payload, payload, size);
        return true;
    }

    bool urgent = receive->urgent;
    note_match(receive, envelope, size);
    fill(receive, peer, payload, size);
    return !urgent && match_has_receives();
}

/* The usual short message needs no call, and so no stack frame. */
bool receive_whole(struct peer *peer, struct envelope envelope, const void *payload, size_t size)
{
    struct receive *receive = match_next_in_line(envelope);

    if (unlikely(!receive || size > KEEL_SHORT_COPY || size > receive->data.size ||
                 receive->data.type || receive->completion.notify ||
                 !peer_refund_quietly(peer, message_cost(size))))
        return receive_any_whole(peer, envelope, payload, size);

    peer->received++;
    match_take_queued(receive);
    note_match(receive, envelope, size);
    keel_copy_short(receive->data.base, payload, size);
    receive->completion.done = receive->completion.flawless = true;
    return !receive->urgent && match_has_receives();
}

void *receive_place(struct peer *peer, struct envelope envelope, size_t size)
{
    /* A short message may take the short cut above. */
    struct receive *receive = size > KEEL_SHORT_COPY ? match_find_receive(envelope) : NULL;

    if (!receive || receive->data.type || size > receive->data.size)
        return NULL;

    match_withdraw(receive);
    note_match(receive, envelope, size);
    peer->placed = receive;
    return receive->data.base;
}

void receive_offer(struct peer *peer, struct envelope envelope, const struct offer *offer)
{
    uint64_t sequence = peer->received++;
    struct receive *receive = match_take_receive(envelope);

    if (receive) {
        note_match(receive, envelope, offer->size);
        inbound_match(inbound_new(peer, sequence, offer, NULL), receive);
    } else {
        struct arrival *arrival = keep(peer, envelope, sequence, offer->size, offer->pushed);

        arrival->inbound = inbound_new(peer, sequence, offer, arrival->payload);
    }
}

void receive_recall(struct peer *peer, struct envelope envelope, uint64_t sequence)
{
    struct arrival *arrival = match_find_recalled(envelope, peer, sequence);

    send_control(peer, PACKET_RECALLED, header_with(sequence, arrival != NULL), NULL, 0);
    if (!arrival)
        return;

    match_take_arrival(arrival);
    if (arrival->inbound)
        inbound_drop(arrival->inbound);
    else
        peer_refund(peer, message_cost(arrival->size));
    discard(arrival);
}

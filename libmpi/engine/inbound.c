#include "engine/inbound.h"

#include "base/clock.h"
#include "base/pool.h"
#include "engine/backlog.h"
#include "engine/engine.h"
#include "engine/outbound.h"
#include "engine/passport.h"
#include "engine/segment.h"
#include "engine/sleep.h"
#include "engine/transports.h"
#include "error/error.h"

#include <sys/param.h>

#define FETCHED_AT_ONCE ((size_t)512 << 10)

struct inbound {
    struct peer *peer;
    uint64_t sequence;
    size_t size;
    size_t cost; /* the credit that it used */
    bool confirm;
    bool contiguous;
    struct passport *senders_passport;

    size_t pushed;
    size_t pushed_so_far;
    char *waiting_room;

    /* From the match on. */
    struct receive *receive;
    size_t wanted;
    size_t missing;
    size_t in_transport;
    struct keel_ticket ticket;
    struct passport *passport;

    int64_t race_start; /* 0 unless it is timed */
    bool by_kernel;

    bool indexed;
    struct index_entry entry;
    bool fetchable;
    TAILQ_ENTRY(inbound) fetchable_entry;
};

static struct pool pool = {.block_size = sizeof(struct inbound)};

/* Those that have granted bytes, by peer and message number. */
static struct index granting = EMPTY_INDEX(granting);

/* Those of them that could do without the sender's help. */
static TAILQ_HEAD(, inbound) fetchable = TAILQ_HEAD_INITIALIZER(fetchable);

static size_t matched_count;

bool inbound_is_under_way(void)
{
    return matched_count > 0;
}

struct inbound *inbound_new(struct peer *peer, uint64_t sequence, const struct offer *offer,
                            char *waiting_room)
{
    struct inbound *inbound = pool_take(&pool);

    if (!inbound)
        fatal("out of memory for a message from rank %d", peer->process);

    *inbound = (struct inbound){
        .peer = peer,
        .sequence = sequence,
        .size = offer->size,
        .cost = offer->charged ? message_cost(offer->pushed) : 0,
        .confirm = offer->confirm,
        .contiguous = offer->contiguous,
        .senders_passport = passport_keep(&offer->passport),
        .pushed = offer->pushed,
    };
    inbound->waiting_room = waiting_room;
    peer->pushing = inbound;
    return inbound;
}

void inbound_drop(struct inbound *inbound)
{
    struct peer *peer = inbound->peer;

    if (peer->pushing == inbound)
        peer->pushing = NULL;
    peer_refund(peer, inbound->cost);
    free(inbound->senders_passport);
    pool_give(&pool, inbound);
}

static void stop_being_fetchable(struct inbound *inbound)
{
    if (inbound->fetchable)
        TAILQ_REMOVE(&fetchable, inbound, fetchable_entry);
    inbound->fetchable = false;
}

static void finish(struct inbound *inbound)
{
    struct receive *receive = inbound->receive;
    struct peer *peer = inbound->peer;

    if (inbound->race_start)
        race_record(&peer->race, inbound->by_kernel, clock_now() - inbound->race_start,
                    inbound->size);
    if (inbound->confirm)
        send_control(peer, PACKET_TAKEN, header_with(inbound->sequence, 0), NULL, 0);
    if (inbound->indexed)
        index_remove(&granting, &inbound->entry);
    stop_being_fetchable(inbound);
    passport_revoke(peer, inbound->passport);
    peer_await(peer, -1);
    matched_count--;
    inbound_drop(inbound);

    complete(&receive->completion);
}

/* False if that was all. */
static bool count_arrived(struct inbound *inbound, size_t size)
{
    inbound->missing -= size;
    if (inbound->missing > 0)
        return true;

    finish(inbound);
    return false;
}

/* Unpacks as much as the receive has room for, and gives that amount. */
static size_t store(const struct inbound *inbound, size_t offset, const void *bytes, size_t size)
{
    const struct data *data = &inbound->receive->data;

    size = offset < inbound->wanted ? MIN(size, inbound->wanted - offset) : 0;
    if (data->type)
        data_unpack(data, offset, bytes, size);
    else if (size > 0)
        keel_copy_piece(data->base + offset, bytes, size, inbound->size);
    return size;
}

/* The part of the receive's contiguous buffer from `offset` on. */
static struct keel_buffer tail_of(const struct inbound *inbound, size_t offset)
{
    return buffer_at(inbound->receive->data.base + offset, inbound->wanted - offset);
}

static void end_transfer(struct keel_ticket *ticket)
{
    struct inbound *inbound = container_of(ticket, struct inbound, ticket);

    count_arrived(inbound, inbound->in_transport);
}

/* Accounts for a transport's work on the tail from `offset`. False if it declined. */
static bool transfer_began(struct inbound *inbound, size_t offset, enum keel_result result)
{
    if (result == KEEL_DONE)
        inbound->missing -= inbound->wanted - offset;
    else if (result == KEEL_PENDING)
        inbound->in_transport = inbound->wanted - offset;
    return result == KEEL_DONE || result == KEEL_PENDING;
}

static enum keel_result get_tail(struct inbound *inbound, size_t offset)
{
    const struct peer *peer = inbound->peer;
    struct keel_buffer tail = tail_of(inbound, offset);

    return peer->transport->operations.get(peer->link, &tail, &inbound->senders_passport->key,
                                           offset, &inbound->ticket);
}

static bool try_get(struct inbound *inbound, size_t offset)
{
    return transfer_began(inbound, offset, get_tail(inbound, offset));
}

static bool try_bulk(struct inbound *inbound)
{
    const struct peer *peer = inbound->peer;
    const struct keel_transport_operations *operations = &peer->transport->operations;

    if (!operations->bulk_receive || !inbound->contiguous ||
        inbound->wanted - inbound->pushed < peer->transport->traits.whole_size / 4)
        return false;

    struct keel_buffer tail = tail_of(inbound, inbound->pushed);
    return transfer_began(
        inbound, inbound->pushed,
        operations->bulk_receive(peer->link, inbound->sequence, &tail, &inbound->ticket));
}

static void send_grant(struct inbound *inbound, struct grant *grant, size_t end)
{
    if (!inbound->indexed)
        index_append(&granting, &inbound->entry, peer_key(inbound->peer, inbound->sequence));
    inbound->indexed = true;

    grant->end = end;
    send_control(inbound->peer, PACKET_GRANT, header_with(inbound->sequence, 0), grant,
                 SIZE_ON_WIRE(grant));
}

/* Lets the sender copy straight into the receive, if it can map that. */
static bool invite_put(struct inbound *inbound, struct grant *grant)
{
    const struct data *data = &inbound->receive->data;

    if (!inbound->contiguous || !buffer_at(data->base, data->size).segment)
        return false;

    inbound->passport = passport_issue(inbound->peer, data, &grant->passport);
    return grant->passport.key.access == KEEL_ACCESS_MAPPED;
}

static bool try_kernel(struct inbound *inbound)
{
    if (inbound->wanted < RACE_LEAST_SIZE || !outbound_exist())
        return false;

    inbound->race_start = clock_now();
    inbound->by_kernel = race_picks_kernel(&inbound->peer->race);
    return inbound->by_kernel && try_get(inbound, inbound->pushed);
}

/* Picks the cheapest way for what is not pushed to reach a contiguous receive. */
static void arrange_contiguous(struct inbound *inbound, struct grant *grant)
{
    enum keel_access access = passport_access(inbound->peer, inbound->senders_passport);
    size_t start = inbound->pushed;

    if (access == KEEL_ACCESS_MAPPED && !engine_node.crowded && invite_put(inbound, grant)) {
        start += (inbound->wanted - start) / 2 / KEEL_CACHE_LINE * KEEL_CACHE_LINE;
        send_grant(inbound, grant, start);
    }
    if (access >= KEEL_ACCESS_MAPPED && try_get(inbound, start))
        return;

    if (!inbound->passport && !invite_put(inbound, grant)) {
        if (access == KEEL_ACCESS_SLOW && try_kernel(inbound))
            return;

        grant->bulk = try_bulk(inbound);
        inbound->fetchable = !grant->bulk && access == KEEL_ACCESS_SLOW;
        if (inbound->fetchable)
            TAILQ_INSERT_TAIL(&fetchable, inbound, fetchable_entry);
    }
    send_grant(inbound, grant, inbound->wanted);
}

static void arrange_rest(struct inbound *inbound)
{
    struct grant grant;

    grant.bulk = false;
    passport_clear(&grant.passport);
    inbound->ticket.end = end_transfer;

    if (!inbound->receive->data.type && peer_connect(inbound->peer))
        arrange_contiguous(inbound, &grant);
    else
        send_grant(inbound, &grant, inbound->wanted);
    sleepers_stir();
}

void inbound_match(struct inbound *inbound, struct receive *receive)
{
    inbound->receive = receive;
    inbound->wanted = inbound->missing = MIN(inbound->size, receive->data.size);
    peer_await(inbound->peer, 1);
    matched_count++;

    if (inbound->wanted > inbound->pushed)
        arrange_rest(inbound);
    count_arrived(inbound, store(inbound, 0, inbound->waiting_room, inbound->pushed_so_far));
}

/* Bytes may still come for a message that has been cut short, fetched or recalled. */
bool inbound_pushed(struct peer *peer, const void *bytes, size_t size)
{
    struct inbound *inbound = peer->pushing;

    if (!inbound)
        return true;

    size_t offset = inbound->pushed_so_far;
    inbound->pushed_so_far += size;
    if (inbound->receive)
        return count_arrived(inbound, store(inbound, offset, bytes, size));

    keel_copy(inbound->waiting_room + offset, bytes, size);
    return true;
}

static struct inbound *granted_by(const struct peer *peer, uint64_t sequence)
{
    struct index_entry *entry = index_first(&granting, peer_key(peer, sequence));

    return entry ? container_of(entry, struct inbound, entry) : NULL;
}

bool inbound_streamed(struct peer *peer, uint64_t sequence, size_t offset, const void *bytes,
                      size_t size)
{
    struct inbound *inbound = granted_by(peer, sequence);

    return !inbound || count_arrived(inbound, store(inbound, offset, bytes, size));
}

bool inbound_put(struct peer *peer, uint64_t sequence, size_t size)
{
    return count_arrived(granted_by(peer, sequence), size);
}

/* The sender keeps its buffer until it hears TAKEN, so reading that is safe even if it wakes. This
 * takes a slice off the end, and leaves the rest to a sender that has only paused. */
bool inbound_fetch_stalled(void)
{
    struct inbound *inbound = TAILQ_FIRST(&fetchable);

    if (!inbound)
        return false;

    size_t size = MIN(inbound->missing, FETCHED_AT_ONCE);
    if (get_tail(inbound, inbound->wanted - size) == KEEL_DONE) {
        inbound->wanted -= size;
        count_arrived(inbound, size);
    } else {
        stop_being_fetchable(inbound);
    }
    return true;
}

/* The receiving ends of the rings. */
#include "shm.h"

#include <string.h>
#include <sys/param.h>

/* The sender hears of free room after at most this many packets; long ones count as several. */
#define BATCH 32
#define BYTES_FOR_A_PACKET 4096

/* In a burst. Reading more lines ahead would take them from under the sender. */
#define BURST_LINES_AHEAD 2
#define BURST_BYTES_AHEAD 2048
#define MOST_FOLLOWERS 15

/* After this many knocks, polled rings that have stayed empty make way for busier ones. */
#define KNOCKS_BETWEEN_REVIEWS 1024

static bool has_packet(const struct place *place, uint64_t *head)
{
    *head = atomic_load_explicit(&place->line->head, memory_order_acquire);
    return (uint16_t)*head == place->stamp;
}

static void return_room(const struct keel_node *node, const struct inlet *inlet)
{
    atomic_bool *sleeps = &inlet->place.ring->sender_sleeps;

    atomic_store_explicit(lines_consumed(&inlet->place), lines_passed(&inlet->place),
                          memory_order_release);
    keel_light_fence(node);
    if (atomic_load_explicit(sleeps, memory_order_relaxed) && atomic_exchange(sleeps, false))
        keel_wake(node, inlet->sender);
}

static uint32_t label_of(uint64_t head)
{
    return (uint32_t)(head >> 32) & ~KEEL_MORE;
}

static size_t size_of(uint64_t head)
{
    return (uint16_t)(head >> 16);
}

static struct pooled pooled_in(const struct line *line)
{
    struct pooled pooled;

    memcpy(&pooled, line->payload, sizeof pooled);
    return pooled;
}

/* Sets the next packet's payload on its way, so that its misses overlap those of this one. */
static void read_ahead(const struct keel_transport *transport, const struct place *next)
{
    uint64_t head;

    if (!has_packet(next, &head))
        return;

    const char *payload = payload_of(next->line);
    size_t size = size_of(head);
    if (size == POOLED) {
        payload = keel_arena_at(transport->arena, pooled_in(next->line).offset);
        size = MIN(pooled_in(next->line).size, BURST_BYTES_AHEAD);
        __builtin_prefetch(next->line + 1);
    } else {
        size += KEEL_CACHE_LINE;
    }

    for (size_t at = 0; at < size; at += KEEL_CACHE_LINE)
        __builtin_prefetch(payload + at);
}

static bool deliver_pooled(const struct keel_transport *transport, const struct inlet *inlet,
                           uint64_t head, const struct line *line)
{
    struct pooled pooled = pooled_in(line);
    bool more =
        transport->host->deliver(inlet->peer, label_of(head), line->header,
                                 keel_arena_at(transport->arena, pooled.offset), pooled.size);

    /* A peer has shuttles only once this rank has sent to it. */
    struct keel_link *back = transport->links[inlet->sender];
    if (pooled.is_shuttle)
        shuttle_keep(back, pooled.grade, pooled.offset);
    else if (back)
        shuttle_earn(back, pooled.grade);
    return more;
}

/* Delivers a packet of more than a line, and gives how much of a batch that has used. */
__attribute__((noinline)) static int deliver_long(const struct keel_transport *transport,
                                                  struct inlet *inlet, uint64_t head)
{
    struct line *line = inlet->place.line;
    size_t size = size_of(head);
    bool more;

    inlet->further_lines = size == POOLED ? 0 : (int)lines_for(size) - 1;
    advance(&inlet->place, 1 + (size_t)inlet->further_lines);
    if (head >> 32 & KEEL_MORE)
        read_ahead(transport, &inlet->place);

    if (size == POOLED) {
        more = deliver_pooled(transport, inlet, head, line);
        size = pooled_in(line).size;
    } else {
        more = transport->host->deliver(inlet->peer, label_of(head), line->header, payload_of(line),
                                        size);
    }
    return more ? 1 + (int)(size / BYTES_FOR_A_PACKET) : BATCH;
}

/* Delivers a batch that begins with the packet whose head is given. */
__attribute__((noinline)) static void drain(const struct keel_transport *transport,
                                            struct inlet *inlet, uint64_t head)
{
    const struct keel_transport_host *host = transport->host;
    const struct keel_link *back = transport->links[inlet->sender];
    uint16_t first_stamp = inlet->place.stamp;
    int budget = BATCH;

    /* An answer is likely, and winning its lines takes as long as all the work until then. */
    for (int i = back ? back->further_lines : -1; i >= 0; i--)
        __builtin_prefetch(back->place.line + i, 1);
    inlet->further_lines = 0;

    /* Programs repeat themselves, and by now the sender has written the rest of a short burst. */
    for (int i = 1; i <= inlet->followers; i++)
        __builtin_prefetch(inlet->place.line + i);

    for (;;) {
        struct line *line = inlet->place.line;

        if (__builtin_expect(size_of(head) > FIRST_LINE_PAYLOAD, false)) {
            budget -= deliver_long(transport, inlet, head);
        } else {
            advance(&inlet->place, 1);
            if (!host->deliver(inlet->peer, label_of(head), line->header, line->payload,
                               size_of(head)))
                break;
            budget--;
        }
        if (budget <= 0 || !has_packet(&inlet->place, &head))
            break;
        __builtin_prefetch(inlet->place.line + BURST_LINES_AHEAD);
    }

    int followers = (uint16_t)(inlet->place.stamp - first_stamp) - 1;
    inlet->followers = followers <= MOST_FOLLOWERS ? followers : 0;
    return_room(host->node, inlet);
}

static struct inlet *inlet_from(struct keel_transport *transport, int sender)
{
    struct inlet *inlet = &transport->inlets[sender];

    if (!inlet->peer) {
        struct ring *ring = keel_arena_at(transport->arena, transport->mailbox.rings[sender]);

        inlet->place = first_place(ring, transport->ring_lines);
        inlet->peer =
            transport->host->peer((struct keel_process){transport->host->self.job, ring->sender});
        inlet->sender = sender;
    }
    return inlet;
}

/* Keeps a ring that is not polled from being forgotten with a packet in it. */
static void knock_if_left(struct keel_transport *transport, const struct inlet *inlet)
{
    uint64_t head;

    if (has_packet(&inlet->place, &head))
        knock(&transport->mailbox, inlet->sender);
}

static void stop_polling_idle_rings(struct keel_transport *transport)
{
    struct inlet *idle[POLLED_LIMIT];
    size_t idle_count = 0;
    size_t kept = 0;

    for (size_t i = 0; i < transport->polled_count; i++) {
        struct inlet *inlet = transport->polled[i];

        if (lines_passed(&inlet->place) == inlet->lines_at_review) {
            inlet->place.ring->polled = false;
            idle[idle_count++] = inlet;
        } else {
            inlet->lines_at_review = lines_passed(&inlet->place);
            transport->polled[kept++] = inlet;
        }
    }
    transport->polled_count = kept;

    /* After the fence, either a sender sees that it must knock, or this sees its packet. */
    if (idle_count > 0)
        transport->host->node->heavy_fence();
    for (size_t i = 0; i < idle_count; i++)
        knock_if_left(transport, idle[i]);
}

static void answer_knock(struct keel_transport *transport, int sender)
{
    struct inlet *inlet = inlet_from(transport, sender);
    uint64_t head;

    if (inlet->place.ring->polled)
        return;
    if (has_packet(&inlet->place, &head))
        drain(transport, inlet, head);

    if (++transport->knocks_since_review % KNOCKS_BETWEEN_REVIEWS == 0)
        stop_polling_idle_rings(transport);

    if (transport->polled_count < POLLED_LIMIT) {
        transport->polled[transport->polled_count++] = inlet;
        inlet->place.ring->polled = true;
    } else {
        knock_if_left(transport, inlet);
    }
}

__attribute__((noinline)) static void answer_knocks(struct keel_transport *transport, size_t word)
{
    for (uint64_t bits = atomic_exchange(&transport->mailbox.knocks[word], 0); bits;
         bits &= bits - 1)
        answer_knock(transport, (int)word * 64 + __builtin_ctzll(bits));
}

bool shm_progress(struct keel_transport *transport)
{
    bool moved = false;
    uint64_t head;

    for (size_t word = 0; word < transport->knock_words; word++) {
        if (atomic_load_explicit(&transport->mailbox.knocks[word], memory_order_relaxed)) {
            answer_knocks(transport, word);
            moved = true;
        }
    }

    for (size_t i = 0; i < transport->polled_count; i++) {
        struct inlet *inlet = transport->polled[i];

        /* If the next packet is as long as the last, its lines then cross together. */
        for (int line = inlet->further_lines; __builtin_expect(line > 0, false); line--)
            __builtin_prefetch(inlet->place.line + line);

        if (has_packet(&inlet->place, &head)) {
            drain(transport, inlet, head);
            moved = true;
        }
    }
    return moved;
}

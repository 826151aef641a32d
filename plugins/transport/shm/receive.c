/* The receiving ends of the rings. */
#include "shm.h"

#include <string.h>

/* The sender hears of free room after at most this many packets, or this many from its pool. */
#define BATCH 32
#define POOLED_WEIGHT 8

/* In a burst. Reading further ahead would take lines from under the sender. */
#define BURST_LINES_AHEAD 2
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

    atomic_store_explicit(lines_consumed(&inlet->place), inlet->place.lines_passed,
                          memory_order_release);
    keel_light_fence(node);
    if (atomic_load_explicit(sleeps, memory_order_relaxed) && atomic_exchange(sleeps, false))
        keel_wake(node, inlet->sender);
}

/* Delivers a batch that begins with the packet whose head is given. */
__attribute__((noinline)) static void drain(const struct keel_transport *transport,
                                            struct inlet *inlet, uint64_t head)
{
    const struct keel_transport_host *host = transport->host;
    int budget = BATCH;
    const struct keel_link *back = transport->links[inlet->sender];
    int packets = 0;
    bool more;

    /* An answer is likely, and winning its lines takes as long as all the work until then. */
    for (int i = back ? back->further_lines : -1; i >= 0; i--)
        __builtin_prefetch(back->place.line + i, 1);

    /* Programs repeat themselves, and by now the sender has written the rest of a short burst. */
    for (int i = 1; i <= inlet->followers; i++)
        __builtin_prefetch(inlet->place.line + i);

    do {
        struct line *line = inlet->place.line;
        const void *payload = payload_of(line);
        size_t size = (uint16_t)(head >> 16);
        size_t lines = lines_for(size);

        if (size == POOLED) {
            struct pooled pooled;

            memcpy(&pooled, payload, sizeof pooled);
            payload = keel_arena_at(transport->arena, pooled.offset);
            size = pooled.size;
            lines = 1;
            budget -= POOLED_WEIGHT - 1;
        }

        advance(&inlet->place, lines);
        packets++;
        if (budget < BATCH)
            __builtin_prefetch(line + BURST_LINES_AHEAD);
        more = host->deliver(inlet->peer, (uint32_t)(head >> 32), line->header, payload, size);
    } while (more && --budget > 0 && has_packet(&inlet->place, &head));

    inlet->followers = packets <= MOST_FOLLOWERS + 1 ? packets - 1 : 0;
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

        if (inlet->place.lines_passed == inlet->lines_at_review) {
            inlet->place.ring->polled = false;
            idle[idle_count++] = inlet;
        } else {
            inlet->lines_at_review = inlet->place.lines_passed;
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
        if (has_packet(&transport->polled[i]->place, &head)) {
            drain(transport, transport->polled[i], head);
            moved = true;
        }
    }
    return moved;
}

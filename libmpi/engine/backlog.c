#include "engine/backlog.h"

#include "engine/helper.h"
#include "engine/outbound.h"
#include "engine/sleep.h"
#include "engine/transports.h"
#include "error/error.h"

#include <stdlib.h>

#define PACKED_LIMIT ((size_t)32 << 10)

struct control {
    STAILQ_ENTRY(control) entry;
    enum packet_kind kind;
    struct keel_header header;
    size_t size;
    char payload[];
};

static TAILQ_HEAD(, peer) backlogged = TAILQ_HEAD_INITIALIZER(backlogged);
static size_t control_count;
static atomic_bool held;

/* Whether a transport has kept a packet since the round before. */
static bool newly_held;

static void hold(void)
{
    sleepers_stir();
    if (!atomic_load_explicit(&held, memory_order_relaxed)) {
        held = true;
        helper_alert();
    }
}

bool packet_taken_unusually(enum keel_result result)
{
    if (result != KEEL_PENDING)
        return false;

    newly_held = true;
    hold();
    return true;
}

static uint32_t numbered(const struct peer *peer, uint32_t label)
{
    return label | LABEL_NUMBERED | peer->packets_sent % LABEL_NUMBERS << LABEL_KIND_BITS;
}

enum keel_result send_numbered(struct keel_link *outlet, uint32_t label, struct keel_header header,
                               const void *payload, size_t size)
{
    struct peer *peer = (struct peer *)outlet;
    enum keel_result result =
        peer->transport->operations.send(peer->link, numbered(peer, label), header, payload, size);

    peer->packets_sent += result == KEEL_DONE || result == KEEL_PENDING;
    return result;
}

static bool count_if_taken(struct peer *peer, uint32_t label, enum keel_result result)
{
    bool taken = packet_taken(result);

    peer->others_sent += taken && (label & ~KEEL_MORE) != PACKET_WHOLE;
    return taken;
}

bool try_packet(struct peer *peer, uint32_t label, struct keel_header header, const void *payload,
                size_t size)
{
    return count_if_taken(peer, label, peer->send(peer->outlet, label, header, payload, size));
}

static bool try_by_copy(struct peer *peer, uint32_t label, struct keel_header header,
                        const struct stretch *stretch)
{
    const struct data *data = stretch->data;
    char *bounce = peer->transport->bounce;

    if (!data->type)
        return try_packet(peer, label, header, data->base + stretch->offset, stretch->size);

    data_pack(data, stretch->offset, bounce, stretch->size);
    return try_packet(peer, label, header, bounce, stretch->size);
}

/* Packing makes many small stores, which queue up on lines that a distant core holds. */
static void fill_room(struct peer *peer, void *room, const struct stretch *stretch)
{
    static _Alignas(KEEL_CACHE_LINE) char packed[PACKED_LIMIT];
    const struct data *data = stretch->data;
    size_t size = stretch->size;

    if (!data->type) {
        keel_copy(room, data->base + stretch->offset, size);
    } else if (size > sizeof packed || keel_courier_stands_aside(&peer->courier, size)) {
        data_pack(data, stretch->offset, room, size);
    } else {
        data_pack(data, stretch->offset, packed, size);
        keel_courier_copy(&peer->courier, room, packed, size);
    }
}

enum attempt try_stretch(struct peer *peer, uint32_t label, struct keel_header header,
                         struct stretch *stretch)
{
    const struct keel_transport_operations *operations = &peer->transport->operations;

    /* A transport knows best how to copy into its own memory. */
    if ((!operations->reserve || !stretch->data->type) && try_by_copy(peer, label, header, stretch))
        return ATTEMPT_SENT;
    if (!operations->reserve)
        return ATTEMPT_REFUSED;

    size_t size = stretch->size;
    void *room = operations->reserve(peer->link, &size);
    if (!room)
        return ATTEMPT_REFUSED;
    if (size < stretch->size && stretch->indivisible)
        return ATTEMPT_TOO_LARGE;

    stretch->size = size;
    fill_room(peer, room, stretch);

    uint32_t whole_label = peer->transport->traits.unordered ? numbered(peer, label) : label;
    peer->packets_sent++;
    count_if_taken(peer, label, operations->commit(peer->link, whole_label, header, size));
    return ATTEMPT_SENT;
}

void send_control(struct peer *peer, enum packet_kind kind, struct keel_header header,
                  const void *payload, size_t size)
{
    if (STAILQ_EMPTY(&peer->controls) && peer_connect(peer) &&
        try_packet(peer, kind, header, payload, size))
        return;

    struct control *control = malloc(sizeof *control + size);
    if (!control)
        fatal("out of memory for an answer to rank %d", peer->process);

    *control = (struct control){.kind = kind, .header = header, .size = size};
    keel_copy(control->payload, payload, size);
    STAILQ_INSERT_TAIL(&peer->controls, control, entry);
    control_count++;
    backlog_add(peer);
}

static bool send_controls(struct peer *peer)
{
    struct control *control;
    bool sent = false;

    while ((control = STAILQ_FIRST(&peer->controls)) &&
           try_packet(peer, control->kind, control->header, control->payload, control->size)) {
        STAILQ_REMOVE_HEAD(&peer->controls, entry);
        control_count--;
        free(control);
        sent = true;
    }
    return sent;
}

void backlog_add(struct peer *peer)
{
    if (!peer->backlogged) {
        peer->backlogged = true;
        peer_await(peer, 1);
        TAILQ_INSERT_TAIL(&backlogged, peer, backlog_entry);
    }
    hold();
}

static bool serve(struct peer *peer)
{
    if (!peer_connect(peer))
        return false;

    bool sent = send_controls(peer);
    sent |= outbound_offer_queued(peer);
    sent |= outbound_stream_queued(peer);

    if (STAILQ_EMPTY(&peer->controls) && TAILQ_EMPTY(&peer->offering) &&
        TAILQ_EMPTY(&peer->streaming)) {
        peer->backlogged = false;
        peer_await(peer, -1);
        TAILQ_REMOVE(&backlogged, peer, backlog_entry);
    }
    return sent;
}

OUT_OF_LINE static bool serve_all(void)
{
    bool sent = false;

    for (struct peer *peer = TAILQ_FIRST(&backlogged), *next; peer; peer = next) {
        next = TAILQ_NEXT(peer, backlog_entry);
        sent |= serve(peer);
    }

    /* What a transport has just kept needs one more round, before any sleep. */
    sent |= newly_held;
    if (TAILQ_EMPTY(&backlogged) && !newly_held)
        atomic_store_explicit(&held, false, memory_order_relaxed);
    newly_held = false;
    return sent;
}

bool backlog_progress(void)
{
    return unlikely(atomic_load_explicit(&held, memory_order_relaxed)) && serve_all();
}

bool backlog_is_held(void)
{
    return held;
}

bool backlog_has_controls(void)
{
    return control_count > 0;
}

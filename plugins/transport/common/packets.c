/* Packets: their buffers, and their way out and in. */
#include "parts.h"

#include <keel/bytes.h>

#include <stdlib.h>
#include <sys/param.h>

bool make_buffers(struct keel_transport *transport, struct keel_error *error)
{
    size_t stride = roundup(transport->packet_size, KEEL_CACHE_LINE);

    transport->buffers_size = (PARCELS + transport->slot_count) * stride;
    transport->buffers = allocate_pages(transport->buffers_size);
    transport->parcels = calloc(PARCELS, sizeof(struct parcel));
    transport->slots = calloc(transport->slot_count + 1, sizeof(struct slot));
    if (!transport->buffers || !transport->parcels || !transport->slots)
        return keel_fail(error, "out of memory");

    char *next = transport->buffers;
    for (size_t i = 0; i < PARCELS; i++, next += stride) {
        transport->parcels[i] = (struct parcel){.operation.kind = PARCEL, .frame = (void *)next};
        SLIST_INSERT_HEAD(&transport->spare_parcels, &transport->parcels[i], entry);
    }
    for (size_t i = 0; i < transport->slot_count; i++, next += stride)
        transport->slots[i] = (struct slot){.operation.kind = SLOT, .frame = (void *)next};
    return true;
}

static enum keel_result refuse(const struct keel_link *link)
{
    link->transport->has_refused = true;
    return KEEL_RETRY;
}

/* Gives KEEL_DONE or KEEL_RETRY. A parcel that the library is done with at once stays the first of
 * the spare ones, and so in the cache. */
static enum keel_result send_frame(struct keel_link *link, uint32_t label,
                                   struct keel_header header, const void *payload, size_t size)
{
    struct keel_transport *transport = link->transport;
    struct parcel *parcel = SLIST_FIRST(&transport->spare_parcels);

    if (!parcel || link->parcels >= PARCELS_PER_LINK)
        return refuse(link);

    uint32_t origin = (uint32_t)transport->host->self.rank << COUNT_BITS | link->sent % COUNTS;
    parcel->frame->label = label;
    parcel->frame->origin = origin ^ transport->mask;
    parcel->frame->header = header;
    keel_copy(parcel->frame->payload, payload, size);
    parcel->size = sizeof(struct frame) + size;
    parcel->operation.link = link;

    enum keel_result result = driver.transmit(parcel);
    if (result == KEEL_PENDING) {
        SLIST_REMOVE_HEAD(&transport->spare_parcels, entry);
        link->parcels++;
    }
    return result == KEEL_RETRY ? refuse(link) : KEEL_DONE;
}

void parcel_ended(struct parcel *parcel)
{
    struct keel_link *link = parcel->operation.link;

    link->parcels--;
    SLIST_INSERT_HEAD(&link->transport->spare_parcels, parcel, entry);
}

__attribute__((cold, noinline)) static bool open_link(struct keel_link *link)
{
    const struct keel_transport_traits *traits = &link->transport->traits;

    link->is_open = attach_link(link) &&
                    send_frame(link, SIGNAL | GREETING, (struct keel_header){{0}}, traits->address,
                               traits->address_size) == KEEL_DONE &&
                    !link->loss;
    return link->is_open;
}

__attribute__((flatten)) enum keel_result fabric_send(struct keel_link *link, uint32_t label,
                                                      struct keel_header header,
                                                      const void *payload, size_t size)
{
    if (!link->is_open && !open_link(link))
        return link->loss ? send_to_lost(link) : KEEL_RETRY;
    if (driver.window && link->sent - link->contact.confirmed >= driver.window)
        return refuse(link);
    if (send_frame(link, label & ~KEEL_MORE, header, payload, size) == KEEL_RETRY)
        return KEEL_RETRY;

    link->sent++;
    if (driver.window && link->sent - link->contact.asked >= driver.window / 2)
        ask_now(link);
    return KEEL_DONE;
}

bool send_signal(struct keel_link *link, enum signal signal, uint64_t count)
{
    return (link->is_open || open_link(link)) &&
           send_frame(link, SIGNAL | signal, (struct keel_header){{count}}, NULL, 0) == KEEL_DONE;
}

/* A library that connects again by itself may lose packets without a word. */
static bool is_in_sequence(const struct keel_link *link, uint32_t origin)
{
    return origin % COUNTS == link->received % COUNTS;
}

/* The origin's few bits miss the loss of a multiple of COUNTS, but a question has the whole count.
 */
static bool follows_loss(const struct keel_link *link, const struct frame *frame)
{
    bool has_count = frame->label == (SIGNAL | QUESTION) || frame->label == (SIGNAL | FAREWELL);

    return !is_in_sequence(link, frame->origin ^ link->transport->mask) ||
           (has_count && frame->header.words[0] != link->received);
}

__attribute__((cold, noinline)) static void unusual_frame_arrived(struct keel_link *link,
                                                                  const struct frame *frame,
                                                                  const char *payload, size_t size)
{
    if (follows_loss(link, frame)) {
        lose_link(link, "a connection has broken, and packets were lost");
        return;
    }

    if (frame->label == (SIGNAL | GREETING) && is_address(link->transport, payload, size))
        learn_address(link, payload, size);
    hear_signal(link, frame->label & ~SIGNAL, frame->header.words[0]);
}

/* What bears no rank of this job is dropped: it was meant for an earlier owner of the address. */
bool frame_arrived(struct keel_transport *transport, const void *bytes, size_t size)
{
    const char *payload = (const char *)bytes + sizeof(struct frame);
    struct frame frame;

    if (size < sizeof frame)
        return true;

    memcpy(&frame, bytes, sizeof frame);
    size -= sizeof frame;

    uint32_t origin = frame.origin ^ transport->mask;
    struct keel_link *link = link_to(transport, (int)(origin >> COUNT_BITS));
    if (!link)
        return true;

    if (frame.label & SIGNAL || !is_in_sequence(link, origin)) {
        unusual_frame_arrived(link, &frame, payload, size);
        return true;
    }

    link->received++;
    return transport->host->deliver(link->peer, frame.label, frame.header, payload, size);
}

/* The count of slots is a power of two. */
static struct slot *slot_at(const struct keel_transport *transport, size_t place)
{
    return &transport->slots[place & (transport->slot_count - 1)];
}

void post_slots(struct keel_transport *transport)
{
    while (driver.post && transport->slots_posted - transport->slots_read < transport->slot_count &&
           driver.post(transport, slot_at(transport, transport->slots_posted)))
        transport->slots_posted++;
}

/* Libraries fill slots in order, but may report them in any. A slot is posted again only in the
 * next round, so that an answer to its packet leaves first. */
bool read_slots(struct keel_transport *transport)
{
    struct slot *slot = slot_at(transport, transport->slots_read);
    bool moved = slot->is_filled;

    if (!moved) {
        post_slots(transport);
        moved = driver.poll(transport) || slot->is_filled;
    }

    for (bool is_welcome = true; is_welcome && slot->is_filled;) {
        is_welcome = frame_arrived(transport, slot->frame, slot->size);
        slot->is_filled = false;
        slot = slot_at(transport, ++transport->slots_read);
    }
    return moved;
}

/* Copies straight between two ranks' buffers: by mapping one that lies in a segment, and otherwise
 * through the kernel. */
#include "shm.h"

#include <keel/bytes.h>

#include <sys/mman.h>

/* The bytes of a key. */
struct location {
    uint64_t address;
    uint64_t segment;
    uint64_t segment_size;
    uint64_t offset_in_segment;
};

void shm_expose(struct keel_link *link, const struct keel_buffer *buffer, struct keel_key *key)
{
    uintptr_t address = (uintptr_t)buffer->address;
    struct location location = {address, buffer->segment, buffer->segment_size,
                                address - (uintptr_t)buffer->segment_address};

    (void)link;
    key->access = buffer->segment ? KEEL_ACCESS_MAPPED : KEEL_ACCESS_SLOW;
    key->size = sizeof location;
    memcpy(key->bytes, &location, sizeof location);
}

static struct location location_of(const struct keel_key *key)
{
    struct location location;

    memcpy(&location, key->bytes, sizeof location);
    return location;
}

static void unmap(struct mapping *mapping)
{
    if (mapping->address)
        munmap(mapping->address, mapping->size);
    *mapping = (struct mapping){0};
}

/* The mapping of a segment, or else the one that has been unused for longest. */
static struct mapping *mapping_for(struct keel_transport *transport, uint64_t segment)
{
    struct mapping *stalest = transport->mappings;

    for (size_t i = 0; i < MAPPING_LIMIT; i++) {
        struct mapping *mapping = &transport->mappings[i];

        if (mapping->segment == segment)
            return mapping;
        if (mapping->last_use < stalest->last_use)
            stalest = mapping;
    }
    return stalest;
}

/* Where this process sees the buffer, or NULL. */
static char *map(struct keel_transport *transport, const struct location *location)
{
    if (!location->segment)
        return NULL;

    struct mapping *mapping = mapping_for(transport, location->segment);
    if (mapping->segment != location->segment) {
        unmap(mapping);
        mapping->address = transport->arena->map_segment(location->segment, location->segment_size);
        if (!mapping->address)
            return NULL;
        mapping->segment = location->segment;
        mapping->size = location->segment_size;
    }

    mapping->last_use = ++transport->mapping_uses;
    return mapping->address + location->offset_in_segment;
}

enum keel_result shm_get(struct keel_link *link, const struct keel_buffer *to,
                         const struct keel_key *from, size_t offset, struct keel_ticket *ticket)
{
    struct location location = location_of(from);
    const char *source = map(link->transport, &location);

    (void)ticket;
    if (source)
        keel_copy(to->address, source + offset, to->size);
    else if (!link->node->read_memory(link->receiver, to->address, location.address + offset,
                                      to->size))
        return KEEL_FAILED;
    return KEEL_DONE;
}

enum keel_result shm_put(struct keel_link *link, const struct keel_buffer *from,
                         const struct keel_key *to, size_t offset, struct keel_ticket *ticket)
{
    struct location location = location_of(to);
    char *destination = map(link->transport, &location);

    (void)ticket;
    if (!destination)
        return KEEL_FAILED;

    keel_courier_copy(&link->courier, destination + offset, from->address, from->size);
    return KEEL_DONE;
}

void unmap_segments(struct keel_transport *transport)
{
    for (size_t i = 0; i < MAPPING_LIMIT; i++)
        unmap(&transport->mappings[i]);
}

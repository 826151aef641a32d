#include "engine/segment.h"

#include "engine/engine.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each is a mapping, and Linux allows a process 65,530 of those for all its purposes. */
#define MOST_SEGMENTS 16384

struct segment {
    char *address;
    size_t size;
    uint64_t number;
};

static void *segments; /* a tree, by address */
static int segment_count;

/* Ranges that overlap are equal, so one byte finds the segment that holds it. */
static int compare(const void *left, const void *right)
{
    const struct segment *one = left;
    const struct segment *other = right;

    if ((uintptr_t)one->address + one->size <= (uintptr_t)other->address)
        return -1;
    return (uintptr_t)other->address + other->size <= (uintptr_t)one->address;
}

static struct segment *segment_holding(void *address)
{
    struct segment **found = tfind(&(struct segment){address, 1, 0}, &segments, compare);

    return found ? *found : NULL;
}

static void destroy(struct segment *segment)
{
    if (segment->address)
        munmap(segment->address, segment->size);
    if (segment->number)
        engine_node.arena->destroy_segment(segment->number, segment->size);
    free(segment);
    segment_count--;
}

void *segment_allocate(size_t size)
{
    const struct keel_arena *arena = engine_node.arena;

    /* The system would promise any amount of shared memory, and kill whoever touched too much. */
    if (!arena || arena->local_size == 1 || !engine_shares_memory() ||
        size / (size_t)sysconf(_SC_PAGESIZE) > (size_t)sysconf(_SC_PHYS_PAGES))
        return NULL;

    struct segment *segment = segment_count < MOST_SEGMENTS ? malloc(sizeof *segment) : NULL;
    if (!segment)
        return NULL;

    segment_count++;
    *segment = (struct segment){.size = size, .number = arena->create_segment(size)};
    if (segment->number)
        segment->address = arena->map_segment(segment->number, size);
    if (segment->address && tsearch(segment, &segments, compare))
        return segment->address;

    destroy(segment);
    return NULL;
}

bool segment_free(void *address)
{
    struct segment *segment = segment_holding(address);

    if (!segment || segment->address != address)
        return false;

    tdelete(segment, &segments, compare);
    destroy(segment);
    return true;
}

struct keel_buffer buffer_at(void *address, size_t size)
{
    struct keel_buffer buffer = {.address = address, .size = size, .memory = KEEL_HOST_MEMORY};
    const struct segment *segment = segments ? segment_holding(address) : NULL;

    if (segment && size <= (size_t)(segment->address + segment->size - (char *)address)) {
        buffer.segment = segment->number;
        buffer.segment_address = segment->address;
        buffer.segment_size = segment->size;
    }
    return buffer;
}

/* Fresh memory comes off one shared frontier, by compare-and-swap, so a process that stops or dies
 * holds nobody up. A released block is zeroed, and kept for the process that released it. */
#include "rank/arena.h"

#include "common/arena_file.h"

#include <keel/os/memory.h>

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    UNIT = ARENA_UNIT,
    NAME_LIMIT = 31,
    STEPS = 8, /* size classes to each doubling, so at most an eighth of a block is waste */
    CLASS_COUNT = 32 * STEPS,
    PUNCH_THRESHOLD = 64 << 10,
};

/* The arena's first unit. */
struct header {
    /* In units: how much is handed out, and above it the newest area's record. They share a word
     * so that one step both names an area and allocates it, and racing ranks waste nothing. */
    _Atomic uint64_t frontier;
    _Atomic uint64_t segment_bytes;
};

struct area_record {
    uint64_t older;
    uint64_t offset;
    uint64_t size;
    char name[NAME_LIMIT + 1];
};

static struct keel_arena arena;
static struct header *header;
static int arena_file = -1;
static uint64_t file_size;
static uint64_t mapped_size;
static uint64_t page_size;
static uint64_t first_offset;
static uint64_t released[CLASS_COUNT]; /* lists, linked through each block's first word */

static uint64_t round_up(uint64_t size, uint64_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

static uint64_t end_of(uint64_t frontier)
{
    return first_offset + (frontier & UINT32_MAX) * UNIT;
}

static uint64_t newest_area_of(uint64_t frontier)
{
    return (frontier >> 32) * UNIT;
}

static uint64_t make_frontier(uint64_t end, uint64_t newest_area)
{
    return (newest_area / UNIT) << 32 | (end - first_offset) / UNIT;
}

/* Rounds a size up to that of its class. */
static size_t class_of(size_t *size)
{
    size_t step = UNIT;
    size_t doublings = 0;
    size_t wanted = round_up(*size ? *size : 1, *size >= page_size ? page_size : UNIT);

    for (; wanted > step * 2 * STEPS; step *= 2)
        doublings++;

    *size = round_up(wanted, step);
    return doublings * STEPS + *size / step - 1;
}

static uint64_t allocate_fresh(size_t size)
{
    uint64_t frontier = atomic_load(&header->frontier);

    for (;;) {
        uint64_t offset = round_up(end_of(frontier), size >= page_size ? page_size : UNIT);

        if (offset + size > mapped_size)
            return 0;
        if (atomic_compare_exchange_weak(&header->frontier, &frontier,
                                         make_frontier(offset + size, newest_area_of(frontier))))
            return offset;
    }
}

static uint64_t allocate(size_t size)
{
    if (size > mapped_size)
        return 0;

    uint64_t *list = &released[class_of(&size)];
    uint64_t offset = *list;
    if (!offset)
        return allocate_fresh(size);

    uint64_t *link = keel_arena_at(&arena, offset);
    *list = *link;
    *link = 0;
    return offset;
}

static void release(uint64_t offset, size_t size)
{
    size_t used = size;
    uint64_t *list = &released[class_of(&size)];
    uint64_t *link = keel_arena_at(&arena, offset);

    if (size < PUNCH_THRESHOLD || !keel_os_punch_hole(arena_file, offset, size))
        memset(link, 0, used);

    *link = *list;
    *list = offset;
}

static const struct area_record *find_area(uint64_t frontier, const char *name)
{
    for (uint64_t offset = newest_area_of(frontier); offset;) {
        const struct area_record *record = keel_arena_at(&arena, offset);

        if (strcmp(record->name, name) == 0)
            return record;
        offset = record->older;
    }
    return NULL;
}

/* Gives the record that holds the name: the one at `spare`, or that of a rank that was quicker. */
static const struct area_record *add_area(uint64_t spare, const char *name, size_t size)
{
    struct area_record *record = keel_arena_at(&arena, spare);
    uint64_t frontier = atomic_load(&header->frontier);

    memcpy(record->name, name, strlen(name) + 1);
    record->size = size;

    for (;;) {
        const struct area_record *found = find_area(frontier, name);
        if (found)
            return found;

        record->older = newest_area_of(frontier);
        record->offset = round_up(end_of(frontier), page_size);

        uint64_t end = record->offset + round_up(size ? size : 1, UNIT);
        if (end > mapped_size)
            return NULL;
        if (atomic_compare_exchange_weak(&header->frontier, &frontier, make_frontier(end, spare)))
            return record;
    }
}

static uint64_t area(const char *name, size_t size)
{
    if (strlen(name) > NAME_LIMIT || size > mapped_size)
        return 0;

    const struct area_record *record = find_area(atomic_load(&header->frontier), name);
    uint64_t spare = record ? 0 : allocate(sizeof *record);

    if (spare) {
        record = add_area(spare, name, size);
        if (record != keel_arena_at(&arena, spare))
            release(spare, sizeof *record);
    }
    return record && record->size == size ? record->offset : 0;
}

static uint64_t segment_size(size_t size)
{
    return round_up(size ? size : 1, page_size);
}

/* A sparse file would take any size, and the process be killed when it touched the pages. */
static uint64_t create_segment(size_t size)
{
    if (size > keel_os_total_memory())
        return 0;

    uint64_t used = atomic_load(&header->segment_bytes);
    do {
        if (segment_size(size) > file_size - mapped_size - used)
            return 0;
    } while (
        !atomic_compare_exchange_weak(&header->segment_bytes, &used, used + segment_size(size)));
    return mapped_size + used;
}

static void *map_segment(uint64_t segment, size_t size)
{
    void *mapping =
        mmap(NULL, size ? size : 1, PROT_READ | PROT_WRITE, MAP_SHARED, arena_file, (off_t)segment);

    return mapping == MAP_FAILED ? NULL : mapping;
}

static void destroy_segment(uint64_t segment, size_t size)
{
    keel_os_punch_hole(arena_file, segment, segment_size(size));
}

const struct keel_arena *attach_arena(int file, int local_rank, int local_size,
                                      struct keel_error *error)
{
    struct stat status;

    arena_file = file;
    file_size = fstat(file, &status) == 0 ? (uint64_t)status.st_size : 0;
    mapped_size = arena_mapped_size(local_size, file_size);
    page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    first_offset = arena_vitals_offset(local_size);

    header = map_segment(0, mapped_size);
    if (!header) {
        keel_fail(error, "cannot map %zu MB of shared memory: %s (see ulimit -v)",
                  (size_t)(mapped_size >> 20), strerror(errno));
        return NULL;
    }
    keel_os_omit_from_dumps(header, mapped_size);

    arena = (struct keel_arena){
        .size = sizeof arena,
        .base = (char *)header,
        .local_rank = local_rank,
        .local_size = local_size,
        .area = area,
        .allocate = allocate,
        .release = release,
        .create_segment = create_segment,
        .map_segment = map_segment,
        .destroy_segment = destroy_segment,
    };
    return &arena;
}

void disown_arena(void)
{
    if (arena_file >= 0)
        close(arena_file);
    arena_file = -1;
}

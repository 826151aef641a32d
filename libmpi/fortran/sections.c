#include "fortran/sections.h"

#include "binding/bridge.h"

#include <keel/bytes.h>

#include <stdlib.h>

/* The first of a call's copies is the watcher of them all. */
struct copy {
    struct request_watcher watcher;
    struct copy *next;
    struct section section;
    size_t size;
    bool is_written;
    bool is_current;                    /* the section has what the copy has */
    _Alignas(max_align_t) char bytes[]; /* if it is written, then what it held before, too */
};

void sections_fail(struct sections *sections, int error_class, const char *text)
{
    if (!sections->code)
        sections->code = keel_bridge()->raise(0, sections->function, error_class, text);
}

/* The call need not have filled all of a section, and another operation or the program may have
 * stored into the rest meanwhile. So only what differs from `before` goes back. */
static void merge(char *spread, const char *packed, const char *before, size_t size)
{
    if (memcmp(packed, before, size) == 0)
        return;
    if (memcmp(spread, before, size) == 0) {
        keel_copy(spread, packed, size);
        return;
    }

    for (size_t i = 0; i < size; i++)
        if (packed[i] != before[i])
            spread[i] = packed[i];
}

/* Moves one turn of a level, and gives the end of its packed bytes. */
static char *move(const struct copy *copy, int level, char *spread, char *packed, bool packs)
{
    const struct level *levels = copy->section.levels;
    size_t run = (size_t)levels[0].extent;

    for (ptrdiff_t i = 0; i < levels[level].extent; i++, spread += levels[level].stride) {
        if (level > 1) {
            packed = move(copy, level - 1, spread, packed, packs);
            continue;
        }

        if (packs)
            keel_copy(packed, spread, run);
        else
            merge(spread, packed, packed + copy->size, run);
        packed += run;
    }
    return packed;
}

static void move_all(struct copy *copy, bool packs)
{
    move(copy, copy->section.level_count - 1, copy->section.base, copy->bytes, packs);
    copy->is_current = !packs || !copy->is_written;
    if (!copy->is_current)
        memcpy(copy->bytes + copy->size, copy->bytes, copy->size);
}

static void fill(struct request_watcher *first)
{
    for (struct copy *copy = (struct copy *)first; copy; copy = copy->next)
        move_all(copy, true);
}

static void write_back(struct request_watcher *first)
{
    for (struct copy *copy = (struct copy *)first; copy; copy = copy->next)
        if (!copy->is_current)
            move_all(copy, false);
}

static void discard(struct request_watcher *first)
{
    for (struct copy *copy = (struct copy *)first, *next; copy; copy = next) {
        next = copy->next;
        free(copy);
    }
}

void *section_copy(struct sections *sections, struct section section, bool is_written)
{
    size_t size = 1;

    if (section.level_count == 1)
        return section.base;
    for (int level = 0; level < section.level_count; level++)
        size *= (size_t)section.levels[level].extent;

    struct copy *copy = malloc(sizeof *copy + (is_written ? 2 * size : size));
    if (!copy) {
        sections_fail(sections, MPI_ERR_NO_MEM, "out of memory for a copy of an array section");
        return NULL;
    }

    *copy = (struct copy){
        {fill, write_back, discard}, sections->copies, section, size, is_written, false};
    sections->copies = copy;
    move_all(copy, true);
    return copy->bytes;
}

void section_refuse_gaps(struct sections *sections, struct section section)
{
    if (section.level_count > 1)
        sections_fail(sections, MPI_ERR_BUFFER,
                      "the memory is an array section with gaps, but must be contiguous");
}

int sections_close(struct sections *sections, const int *request)
{
    struct request_watcher *copies = (struct request_watcher *)sections->copies;

    for (int i = 0; i < sections->overlay_count; i++)
        PMPI_Type_free(&sections->overlays[i]);

    if (sections->code || !request) {
        write_back(copies);
        discard(copies);
    } else if (copies && !keel_bridge()->watch(*request, copies)) {
        /* The operation has begun, so the copies have to stay. */
        sections_fail(sections, MPI_ERR_NO_MEM, "out of memory to keep an array section");
    }
    return sections->code;
}

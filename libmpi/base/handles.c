#include "base/handles.h"

#include <stdbool.h>
#include <stdlib.h>

#define QUARANTINE 64

static bool grow(struct handles *handles)
{
    uint32_t capacity = handles->capacity ? 2 * handles->capacity : 128;

    void **things = reallocarray(handles->things, capacity, sizeof *things);
    if (!things)
        return false;
    handles->things = things;

    uint32_t *next_free = reallocarray(handles->next_free, capacity, sizeof *next_free);
    if (!next_free)
        return false;
    handles->next_free = next_free;

    handles->capacity = capacity;
    return true;
}

int handles_add(struct handles *handles, void *thing)
{
    uint32_t place;

    if (handles->free_count > QUARANTINE) {
        place = handles->oldest_free;
        handles->oldest_free = handles->next_free[place];
        handles->free_count--;
    } else {
        if (handles->used == HANDLE_LIMIT - FIRST_HANDLE)
            return 0;
        if (handles->used == handles->capacity && !grow(handles))
            return 0;
        place = handles->used++;
    }

    handles->things[place] = thing;
    return (int)(FIRST_HANDLE + place);
}

void handles_remove(struct handles *handles, int handle)
{
    uint32_t place = (uint32_t)handle - FIRST_HANDLE;

    handles->things[place] = NULL;
    if (handles->free_count++ == 0)
        handles->oldest_free = place;
    else
        handles->next_free[handles->newest_free] = place;
    handles->newest_free = place;
}

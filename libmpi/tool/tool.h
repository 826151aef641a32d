/* The tool information interface. Its calls raise no errors: they return MPI_T_ERR_ codes. */
#ifndef KEEL_TOOL_TOOL_H
#define KEEL_TOOL_TOOL_H

#include "base/object.h"

#include <mpi.h>

#define ITEM_NAME_SIZE 128

/* A variable, an event or a category. The part of its name before a dot is its category. */
struct item {
    char name[ITEM_NAME_SIZE];
    const char *description;
};

/* Describes the item with this index. False if there is none; they are numbered without gaps. */
typedef bool catalogue(int index, struct item *item);

catalogue control_variables, performance_variables, events;

/* For the entry points. A failed check of an argument becomes the interface's own code. */
int check_tool_started(void);
int tool_fail_and_unlock(int code);

int count_items(catalogue *items, int *count);
int find_item(catalogue *items, const char *name, int *index);

/* Gives an item's name and description. Any of the four may be NULL. */
int describe_item(catalogue *items, int index, char *name, int *name_length, char *description,
                  int *description_length);
void give_text(const char *text, char *buffer, int *length);

/* Stores a result that the caller may not want. */
#define GIVE(place, value) ((place) ? (void)(*(place) = (value)) : (void)0)

static inline void *tool_handle(int number)
{
    return (void *)(intptr_t)number;
}

#endif

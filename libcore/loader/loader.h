/* Shared objects, through dlopen or libltdl. Errors name the file and the cause. */
#ifndef CORE_LOADER_H
#define CORE_LOADER_H

#include <keel/plugin.h>

/* Refuses a file that is missing or cut short: the system's loader would die of SIGBUS. */
bool check_object(const char *path, struct keel_error *error);

/* Loads an object for good, and keeps its symbols to itself. NULL on failure. */
void *open_object(const char *path, struct keel_error *error);

void *find_symbol(void *object, const char *name);

#endif

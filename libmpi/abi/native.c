/* Loads libmpi_abi. It exports the same names as this library, so it stays out of the global scope
 * and is called through a table. */
#include "abi/arguments.h"
#include "abi/places.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

static const struct bridge *native_bridge;

/* A constructor has nobody to return an error to. */
static void *needed(void *found)
{
    if (!found) {
        fprintf(stderr, "keel: cannot load Keel's MPI library: %s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return found;
}

static void *open_native(void)
{
    char own[PATH_MAX];
    char path[PATH_MAX + 32];
    const char *searched = getenv("LD_LIBRARY_PATH");
    Dl_info library;

    dladdr(&native_bridge, &library);
    snprintf(path, sizeof path, "%s/%s",
             realpath(library.dli_fname, own) ? dirname(own) : "$ORIGIN",
             searched && strstr(searched, PROFILER_FOLDER) ? PROFILER : REAL_LIBRARY);
    return needed(dlopen(path, RTLD_NOW | RTLD_LOCAL));
}

void native_find(const char *names, void *table)
{
    void *library = open_native();
    void **function = table;

    native_bridge = ((__typeof__(keel_bridge) *)needed(dlsym(library, "keel_bridge")))();
    for (const char *name = names; *name; name += strlen(name) + 1)
        *function++ = needed(dlsym(library, name));
}

const struct bridge *keel_bridge(void)
{
    return native_bridge;
}

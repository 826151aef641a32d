#include <keel/core/paths.h>

#include "layout.h"
#include "words.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Relative to the prefix, but for those that were configured outside it. */
static const char *const configured[] = {
    [KEEL_BINDIR] = LAYOUT_BINDIR,         [KEEL_LIBDIR] = LAYOUT_LIBDIR,
    [KEEL_LIBEXECDIR] = LAYOUT_LIBEXECDIR, [KEEL_INCLUDEDIR] = LAYOUT_INCLUDEDIR,
    [KEEL_SYSCONFDIR] = LAYOUT_SYSCONFDIR,
};

static char folders[COUNT_OF(configured)][PATH_MAX];

static void go_up(char *path)
{
    char *slash = strrchr(path, '/');

    if (slash)
        *slash = '\0';
}

static const char *find_prefix(char path[PATH_MAX])
{
    Dl_info library;

    if (configured[KEEL_LIBDIR][0] == '/' || !dladdr(folders, &library) ||
        !realpath(library.dli_fname, path))
        return LAYOUT_PREFIX;

    for (int step = 0; step <= LAYOUT_LIBDIR_DEPTH; step++)
        go_up(path);
    return path;
}

/* This runs as the library loads: its path may be relative to a folder that the program leaves. */
__attribute__((constructor)) static void find_folders(void)
{
    char path[PATH_MAX];
    const char *prefix = find_prefix(path);

    for (size_t index = 0; index < COUNT_OF(configured); index++) {
        const char *folder = configured[index];

        if (folder[0] == '/' || snprintf(folders[index], PATH_MAX, "%s/%s", prefix, folder) < 0)
            snprintf(folders[index], PATH_MAX, "%s", folder);
    }
}

const char *keel_folder(enum keel_folder folder)
{
    return folders[folder];
}

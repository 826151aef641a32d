/* Finds the descriptors. A file's name says whose it is, so that even a broken one has an owner. */
#include "descriptor.h"

#include <keel/core/paths.h>

#include "files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct descriptors descriptors = STAILQ_HEAD_INITIALIZER(descriptors);

struct keel_descriptor *find_descriptor(const char *kind, const char *name)
{
    struct keel_descriptor *descriptor;

    STAILQ_FOREACH (descriptor, &descriptors, link)
        if (same_name(descriptor->info.kind, kind) && same_name(descriptor->info.name, name))
            return descriptor;
    return NULL;
}

const struct keel_plugin_info *keel_next_plugin(const struct keel_plugin_info *previous)
{
    const struct keel_descriptor *next =
        previous ? STAILQ_NEXT((const struct keel_descriptor *)previous, link)
                 : STAILQ_FIRST(&descriptors);

    return next ? &next->info : NULL;
}

static void name_after_file(struct keel_descriptor *descriptor)
{
    const char *file = strrchr(descriptor->path, '/') + 1;
    size_t length = strnlen(file, NAME_SIZE) - strlen(".ini");

    memcpy(descriptor->names, file, length);
    memcpy(descriptor->title, file, length);

    size_t dash = strcspn(descriptor->names, "-");

    descriptor->names[dash] = '\0';
    if (dash < length)
        descriptor->title[dash] = '.';

    descriptor->kind = find_kind(descriptor->names);
    descriptor->info = (struct keel_plugin_info){
        .kind = descriptor->names,
        .name = descriptor->names + dash + 1,
        .version = "",
        .api = "",
        .summary = "",
        .path = descriptor->path,
        .library = "",
        .allowed = true,
    };
}

static bool add_descriptor(const char *path, struct keel_error *error)
{
    struct keel_descriptor *descriptor = calloc(1, sizeof *descriptor + strlen(path) + 1);
    struct keel_error fault;

    if (!descriptor)
        return out_of_memory(error);

    stpcpy(descriptor->path, path);
    name_after_file(descriptor);

    /* The first of a name hides the later ones, as in PATH. */
    if (find_descriptor(descriptor->info.kind, descriptor->info.name)) {
        free(descriptor);
        return true;
    }

    STAILQ_INSERT_TAIL(&descriptors, descriptor, link);
    if (read_entries(path, &descriptor->entries, &fault) &&
        interpret_descriptor(descriptor, &fault))
        return true;

    descriptor->fault = strdup(fault.text);
    return descriptor->fault || out_of_memory(error);
}

static bool search_path(const char *path, struct keel_error *error)
{
    while (*path) {
        char given[PATH_MAX];
        char folder[PATH_MAX];
        size_t length = strcspn(path, ":");

        snprintf(given, sizeof given, "%.*s", (int)length, path);
        if (realpath(given, folder) && !visit_ini_files(folder, add_descriptor, error))
            return false;
        path += length + (path[length] == ':');
    }
    return true;
}

/* A library cannot be skipped as a plugin can. */
static bool check_libraries(struct keel_error *error)
{
    const struct keel_descriptor *descriptor;

    STAILQ_FOREACH (descriptor, &descriptors, link)
        if (descriptor->fault && !strcmp(descriptor->info.kind, "library"))
            return keel_fail(error, "%s; reinstall Keel", descriptor->fault);
    return true;
}

bool read_descriptors(struct keel_error *error)
{
    const char *path = getenv("KEEL_PLUGIN_PATH");
    char installed[PATH_MAX];

    snprintf(installed, sizeof installed, "%s/keel/plugins", keel_folder(KEEL_LIBDIR));
    return search_path(path ? path : "", error) &&
           visit_ini_files(installed, add_descriptor, error) && check_libraries(error);
}

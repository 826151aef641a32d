/* Fills the registry from each source of settings in turn, the weakest first. It goes on after a
 * fault, so that keel-info can show them all. */
#include <keel/core/paths.h>

#include "files.h"
#include "logging.h"
#include "registry.h"
#include "select.h"
#include "unknown.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FAULT_LIMIT 16

static struct keel_error faults[FAULT_LIMIT];
static size_t fault_count;

static void record(const struct keel_error *fault)
{
    if (fault_count < FAULT_LIMIT)
        faults[fault_count++] = *fault;
}

static void record_at(struct keel_error *fault, const char *source, int line)
{
    locate_error(fault, source, line);
    record(fault);
}

const char *keel_configuration_fault(size_t index)
{
    return index < fault_count ? faults[index].text : NULL;
}

static bool declare_own_settings(struct keel_error *error)
{
    struct keel_setting own = {
        .name = "log",
        .help = "How much to say: error, warning, info or debug; or PART=LEVEL, with commas",
        .default_text = "warning",
    };

    if (!declare_setting(&own, error))
        return false;

    for (const struct kind *kind = kinds; kind->name; kind++) {
        own = (struct keel_setting){.name = kind->name, .help = kind->help, .default_text = ""};
        if (!declare_setting(&own, error))
            return false;
    }
    return true;
}

/* Only a file may be shared with other installations, and so name plugins unheard of here. */
static void apply(const char *name, const char *value, const char *source, int line)
{
    struct setting *setting = find_setting(name);
    struct keel_error fault;

    if (setting ? !assign_setting(setting, value, source, line, &fault)
                : !excuse_setting(name, line == 0, &fault))
        record_at(&fault, source, line);
}

static bool apply_file(const char *path, struct keel_error *fault)
{
    struct entries entries;
    const struct entry *entry;
    bool whole = read_entries(path, &entries, fault);

    STAILQ_FOREACH (entry, &entries, link) {
        bool plain = !*entry->section || same_name(entry->section, "keel");
        char name[NAME_SIZE];

        snprintf(name, sizeof name, "%s%s%s", plain ? "" : entry->section, plain ? "" : ".",
                 entry->key);
        apply(name, entry->value, path, entry->line);
    }

    free_entries(&entries);
    if (!whole)
        record(fault);
    return true;
}

static void apply_file_if_any(const char *folder, const char *name)
{
    char path[PATH_MAX];
    struct keel_error fault;

    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (access(path, F_OK) == 0)
        apply_file(path, &fault);
}

static const char *variable_if_set(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static void apply_files(void)
{
    const char *user_folder = variable_if_set("XDG_CONFIG_HOME");
    const char *home = variable_if_set("HOME");
    const char *named = variable_if_set("KEEL_CONFIG");
    char folder[PATH_MAX];
    struct keel_error fault;

    apply_file_if_any(keel_folder(KEEL_SYSCONFDIR), "keel/keel.ini");

    snprintf(folder, sizeof folder, "%s/keel/keel.d", keel_folder(KEEL_SYSCONFDIR));
    if (!visit_ini_files(folder, apply_file, &fault))
        record(&fault);

    if (user_folder)
        apply_file_if_any(user_folder, "keel/keel.ini");
    else if (home)
        apply_file_if_any(home, ".config/keel/keel.ini");

    if (named && access(named, R_OK) != 0) {
        keel_fail(&fault, "%s: %s; name a file of settings, or unset it", named, strerror(errno));
        record_at(&fault, "KEEL_CONFIG", 0);
    } else if (named) {
        apply_file(named, &fault);
    }
}

/* Copies the name from "NAME=VALUE", and gives the value; NULL if there is none. */
static const char *split_assignment(const char *assignment, char name[NAME_SIZE])
{
    const char *equals = strchr(assignment, '=');

    snprintf(name, NAME_SIZE, "%.*s", (int)strcspn(assignment, "= "), assignment);
    return equals ? equals + 1 + strspn(equals + 1, " ") : NULL;
}

static void apply_variable(const char *assignment)
{
    char variable[NAME_SIZE];
    const char *value = split_assignment(assignment, variable);
    const char *name = variable + strlen("KEEL_");
    struct keel_error fault;

    if (value && find_setting(name))
        apply(name, value, variable, 0);
    else if (value && !excuse_variable(name, &fault))
        record_at(&fault, variable, 0);
}

static void apply_override(const char *assignment)
{
    char name[NAME_SIZE];
    const char *value = split_assignment(assignment, name);
    struct keel_error fault;

    if (value) {
        apply(name, value, COMMAND_LINE, 0);
    } else {
        keel_fail(&fault, "\"%.200s\" gives no value; write NAME=VALUE", assignment);
        record_at(&fault, COMMAND_LINE, 0);
    }
}

static void start(const char *const *overrides)
{
    struct keel_error fault;

    if (!declare_own_settings(&fault)) {
        record(&fault);
        return;
    }
    if (!read_descriptors(&fault))
        record(&fault);

    apply_files();
    for (char **variable = environ; variable && *variable; variable++)
        if (!strncmp(*variable, "KEEL_", strlen("KEEL_")))
            apply_variable(*variable);
    for (; overrides && *overrides; overrides++)
        apply_override(*overrides);

    if (!configure_log(&find_setting("log")->view, &fault))
        record(&fault);
    for (const struct kind *kind = kinds; kind->name; kind++)
        if (!apply_choice(kind, &fault))
            record(&fault);
}

static bool assign_and_apply(struct setting *setting, const char *text, const char *source,
                             struct keel_error *error)
{
    const struct kind *kind = find_kind(setting->name);

    if (!assign_setting(setting, text, source, 0, error))
        return false;
    if (kind)
        return apply_choice(kind, error);
    return setting != find_setting("log") || configure_log(&setting->view, error);
}

bool keel_change_setting(const char *name, const char *text, const char *source,
                         struct keel_error *error)
{
    struct setting *setting = find_setting(name);
    char *before = setting ? strdup(setting->view.text) : NULL;
    bool changed = before ? assign_and_apply(setting, text, source, error)
                          : keel_fail(error, "cannot change the setting \"%s\"", name);

    if (before && !changed && strcmp(before, setting->view.text) != 0)
        assign_and_apply(setting, before, source, &(struct keel_error){0});
    free(before);
    return changed;
}

bool keel_core_start(const char *const *overrides, struct keel_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool started;

    pthread_mutex_lock(&lock);
    if (!started)
        start(overrides);
    started = true;
    pthread_mutex_unlock(&lock);

    if (fault_count > 0)
        *error = faults[0];
    return fault_count == 0;
}

static void write_absolute(FILE *list, const char *paths, const char *separator, const char *here)
{
    while (*paths) {
        size_t length = strcspn(paths, separator);

        if (length > 0 && *paths != '/')
            fprintf(list, "%s/", here);
        length += paths[length] != '\0';
        fwrite(paths, 1, length, list);
        paths += length;
    }
}

/* The children may start in another folder, and must still read the same files. */
static bool export_absolute(const char *variable, const char *separator)
{
    const char *paths = variable_if_set(variable);
    char here[PATH_MAX];
    char *text = NULL;
    size_t size;

    if (!paths || !getcwd(here, sizeof here))
        return true;

    FILE *list = open_memstream(&text, &size);

    if (!list)
        return false;
    write_absolute(list, paths, separator, here);

    bool exported = fclose(list) == 0 && setenv(variable, text, 1) == 0;

    free(text);
    return exported;
}

bool keel_export_overrides(struct keel_error *error)
{
    for (const struct keel_setting *each = NULL; (each = keel_next_setting(each));)
        if (!strcmp(each->source, COMMAND_LINE) && setenv(each->variable, each->text, 1) != 0)
            return out_of_memory(error);

    return (export_absolute("KEEL_CONFIG", "") && export_absolute("KEEL_PLUGIN_PATH", ":")) ||
           out_of_memory(error);
}

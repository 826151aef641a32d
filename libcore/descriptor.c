/* Makes sense of one descriptor's entries. */
#include "descriptor.h"

#include "files.h"
#include "registry.h"
#include "values.h"

#include <stdlib.h>
#include <string.h>

#define PLUGIN_KEYS "kind, name, version, api, library, priority, summary, requires, remote"
#define SETTING_KEYS "type, default, minimum, maximum, choices, help"

/* Each setting is looked for among all, so their number is bounded. */
#define ENTRY_LIMIT 2000

static const struct entry *find_entry(const struct keel_descriptor *descriptor, const char *section,
                                      const char *key)
{
    const struct entry *entry;

    STAILQ_FOREACH (entry, &descriptor->entries, link)
        if (same_name(entry->key, key) && same_name(entry->section, section))
            return entry;
    return NULL;
}

static const char *value_of(const struct keel_descriptor *descriptor, const char *section,
                            const char *key, const char *otherwise)
{
    const struct entry *entry = find_entry(descriptor, section, key);

    return entry ? entry->value : otherwise;
}

static bool blame(const struct keel_descriptor *descriptor, const struct entry *entry,
                  struct keel_error *error)
{
    return locate_error(error, descriptor->path, entry ? entry->line : 0);
}

static bool check_entry(const struct keel_descriptor *descriptor, const struct entry *entry,
                        struct keel_error *error)
{
    const char *keys = same_name(entry->section, "plugin")       ? PLUGIN_KEYS
                       : after_prefix(entry->section, "setting") ? SETTING_KEYS
                                                                 : NULL;

    if (!keys && !same_name(entry->section, "environment"))
        return keel_fail(error, "[%s] is none of [plugin], [setting.NAME] and [environment]",
                         entry->section);
    if (keys && find_word(keys, entry->key) < 0)
        return keel_fail(error, "there is no key \"%.100s\"; %s", entry->key,
                         advise(entry->key, keys).text);
    if (find_entry(descriptor, entry->section, entry->key) != entry)
        return keel_fail(error, "%.100s is given twice", entry->key);
    return true;
}

static bool check_entries(const struct keel_descriptor *descriptor, struct keel_error *error)
{
    const struct entry *entry;
    int count = 0;

    STAILQ_FOREACH (entry, &descriptor->entries, link) {
        if (++count > ENTRY_LIMIT)
            return keel_fail(error, "%s: has over %d keys", descriptor->path, ENTRY_LIMIT);
        if (!check_entry(descriptor, entry, error))
            return blame(descriptor, entry, error);
    }
    return true;
}

static bool require(const struct keel_descriptor *descriptor, const char *key, const char **value,
                    struct keel_error *error)
{
    *value = value_of(descriptor, "plugin", key, "");
    return **value || keel_fail(error, "%s: [plugin] gives no %s", descriptor->path, key);
}

static bool check_identity(const struct keel_descriptor *descriptor, struct keel_error *error)
{
    const char *kind;
    const char *name;

    if (!descriptor->kind && strcmp(descriptor->info.kind, "library") != 0)
        return keel_fail(error,
                         "%s: a descriptor is named KIND-NAME.ini, where KIND is transport, "
                         "collective, launcher or kvs",
                         descriptor->path);
    if (!require(descriptor, "kind", &kind, error) || !require(descriptor, "name", &name, error))
        return false;

    return (same_name(kind, descriptor->info.kind) && same_name(name, descriptor->info.name)) ||
           keel_fail(error, "%s: describes %s %s, so it must be named %s-%s.ini", descriptor->path,
                     kind, name, kind, name);
}

/* This comes before the other checks: another version's descriptor may have other keys. */
static bool check_api(struct keel_descriptor *descriptor, struct keel_error *error)
{
    const struct entry *entry = find_entry(descriptor, "plugin", "api");
    const char *api = entry ? entry->value : "";
    char *end;

    descriptor->info.api = api;
    if (!entry)
        return true;

    long major = strtol(api, &end, 10);
    long minor = *end == '.' ? strtol(end + 1, &end, 10) : -1;

    if (minor < 0 || *end)
        keel_fail(error, "api is \"%.100s\", which is not MAJOR.MINOR", api);
    else if (major != KEEL_API_MAJOR || minor > KEEL_API_MINOR)
        keel_fail(error, "it was built for plugin API %s, but this Keel has %d.%d", api,
                  KEEL_API_MAJOR, KEEL_API_MINOR);
    else
        return true;
    return blame(descriptor, entry, error);
}

static bool read_number(const struct keel_descriptor *descriptor, const struct keel_setting *form,
                        int64_t *number, struct keel_error *error)
{
    const struct entry *entry = find_entry(descriptor, "plugin", form->name);
    struct keel_error cause;

    *number = 0;
    if (!entry || parse_value(form, entry->value, number, &cause))
        return true;

    keel_fail(error, "%s \"%.100s\" %s", form->name, entry->value, cause.text);
    return blame(descriptor, entry, error);
}

/* A relative library lies beside its descriptor. */
static bool place_library(struct keel_descriptor *descriptor, const char *library,
                          struct keel_error *error)
{
    int folder = *library == '/' ? 0 : (int)(strrchr(descriptor->path, '/') + 1 - descriptor->path);
    char *path;

    if (asprintf(&path, "%.*s%s", folder, descriptor->path, library) < 0)
        return out_of_memory(error);

    descriptor->library = path;
    descriptor->info.library = path;
    return true;
}

static bool read_plugin(struct keel_descriptor *descriptor, struct keel_error *error)
{
    static const struct keel_setting priority_form = {
        .name = "priority",
        .type = KEEL_SETTING_INTEGER,
        .minimum = "-1000000",
        .maximum = "1000000",
    };
    static const struct keel_setting remote_form = {.name = "remote", .type = KEEL_SETTING_BOOLEAN};
    const char *library;
    int64_t priority;
    int64_t remote;

    if (!require(descriptor, "api", &descriptor->info.api, error) ||
        !require(descriptor, "library", &library, error) ||
        !read_number(descriptor, &priority_form, &priority, error) ||
        !read_number(descriptor, &remote_form, &remote, error))
        return false;

    descriptor->info.priority = (int)priority;
    descriptor->info.remote = remote;
    descriptor->requires = value_of(descriptor, "plugin", "requires", "");
    return place_library(descriptor, library, error);
}

typedef bool declaration_visitor(const struct keel_setting *declaration, struct keel_error *error);

static bool visit_declaration(const struct keel_descriptor *descriptor, const char *section,
                              declaration_visitor *visit, struct keel_error *error)
{
    const char *type = value_of(descriptor, section, "type", "");
    int type_place = find_word(TYPE_NAMES, type);
    char name[2 * NAME_SIZE];
    char *key = descriptor->kind ? stpcpy(stpcpy(name, descriptor->title), ".") : name;

    stpcpy(key, after_prefix(section, "setting"));
    if (strlen(name) >= NAME_SIZE)
        return keel_fail(error, "the name %s is too long", name);
    if (type_place < 0)
        return keel_fail(error, "the type of %s is \"%.100s\"; %s", name, type,
                         advise(type, TYPE_NAMES).text);

    return visit(
        &(struct keel_setting){
            .name = name,
            .help = value_of(descriptor, section, "help", ""),
            .type = (enum keel_setting_type)type_place,
            .default_text = value_of(descriptor, section, "default", ""),
            .minimum = value_of(descriptor, section, "minimum", NULL),
            .maximum = value_of(descriptor, section, "maximum", NULL),
            .choices = value_of(descriptor, section, "choices", NULL),
        },
        error);
}

static bool visit_declarations(const struct keel_descriptor *descriptor, declaration_visitor *visit,
                               struct keel_error *error)
{
    const char *section = "";
    const struct entry *entry;

    STAILQ_FOREACH (entry, &descriptor->entries, link) {
        bool begins = !same_name(entry->section, section);

        section = entry->section;
        if (begins && after_prefix(section, "setting") &&
            !visit_declaration(descriptor, section, visit, error))
            return blame(descriptor, entry, error);
    }
    return true;
}

bool interpret_descriptor(struct keel_descriptor *descriptor, struct keel_error *error)
{
    struct keel_plugin_info *info = &descriptor->info;

    info->version = value_of(descriptor, "plugin", "version", "");
    info->summary = value_of(descriptor, "plugin", "summary", "");

    /* All settings are checked before any is declared, so that a broken plugin leaves none. */
    return check_api(descriptor, error) && check_entries(descriptor, error) &&
           check_identity(descriptor, error) &&
           require(descriptor, "version", &info->version, error) &&
           (!descriptor->kind || read_plugin(descriptor, error)) &&
           visit_declarations(descriptor, check_declaration, error) &&
           visit_declarations(descriptor, declare_setting, error);
}

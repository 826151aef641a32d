/* Loads a plugin, checks what it gives, and serves it. */
#include <keel/core/log.h>
#include <keel/core/settings.h>

#include "loader/loader.h"
#include "logging.h"
#include "select.h"

#include <stdlib.h>
#include <string.h>

#define ENTRY_POINT "keel_plugin_v1"

static const struct keel_descriptor *owner_of(const struct keel_host *host)
{
    return (const void *)((const char *)host - offsetof(struct keel_descriptor, host));
}

__attribute__((format(printf, 3, 4))) static void
serve_log(const struct keel_host *host, enum keel_log_level level, const char *format, ...)
{
    va_list arguments;

    if (level > host->log_level)
        return;

    va_start(arguments, format);
    write_log(owner_of(host)->title, format, arguments);
    va_end(arguments);
}

struct full_name {
    char text[2 * NAME_SIZE];
};

static struct full_name full_name(const struct keel_host *host, const char *key)
{
    struct full_name name;

    snprintf(name.text, sizeof name.text, "%s.%s", owner_of(host)->title, key);
    return name;
}

static const char *serve_text(const struct keel_host *host, const char *key)
{
    return keel_text_setting(full_name(host, key).text);
}

static int64_t serve_number(const struct keel_host *host, const char *key)
{
    return keel_number_setting(full_name(host, key).text);
}

/* A plugin's libraries may read these as they load. What the user has set stays. */
static bool set_environment(const struct keel_descriptor *descriptor, struct keel_error *error)
{
    const struct entry *entry;

    STAILQ_FOREACH (entry, &descriptor->entries, link)
        if (same_name(entry->section, "environment") && setenv(entry->key, entry->value, 0) != 0)
            return keel_fail(error, "%s:%d: cannot set the variable \"%s\"", descriptor->path,
                             entry->line, entry->key);
    return true;
}

static bool check_plugin(const struct keel_descriptor *descriptor, const struct keel_plugin *plugin,
                         struct keel_error *error)
{
    const struct keel_plugin_info *info = &descriptor->info;

    if (!plugin || !KEEL_HAS(plugin, operations) || !plugin->kind || !plugin->name)
        return keel_fail(error, "%s: " ENTRY_POINT " gave no complete table", info->library);

    if (!same_name(plugin->kind, info->kind) || !same_name(plugin->name, info->name))
        return keel_fail(error, "%s: holds another plugin, %s %s", info->library, plugin->kind,
                         plugin->name);

    return descriptor->kind->is_complete(plugin->operations) ||
           keel_fail(error, "%s: its table of operations lacks a call that the API requires",
                     info->library);
}

static bool open_plugin(struct keel_descriptor *descriptor, struct keel_error *error)
{
    const char *path = descriptor->info.library;

    if (!check_object(path, error) || !set_environment(descriptor, error))
        return false;

    void *object = open_object(path, error);

    if (!object)
        return false;

    const struct keel_plugin *(*enter)(const struct keel_host *) = find_symbol(object, ENTRY_POINT);

    if (!enter)
        return keel_fail(error, "%s: has no " ENTRY_POINT ", so it is not for plugin API %d", path,
                         KEEL_API_MAJOR);

    descriptor->host = (struct keel_host){
        .size = sizeof descriptor->host,
        .log_level = keel_log_level_of(descriptor->title),
        .log = serve_log,
        .text_setting = serve_text,
        .number_setting = serve_number,
    };

    const struct keel_plugin *plugin = enter(&descriptor->host);

    if (!check_plugin(descriptor, plugin, error))
        return false;

    descriptor->operations = plugin->operations;
    keel_log(descriptor->title, KEEL_LOG_DEBUG, "loaded %s", path);
    return true;
}

static bool load(struct keel_descriptor *descriptor, struct keel_error *error)
{
    struct keel_error cause;

    return descriptor->operations || open_plugin(descriptor, &cause) ||
           refuse_plugin(descriptor, cause.text, "reinstall it", error);
}

const void *keel_load_plugin(const struct keel_candidate *candidate, struct keel_error *error)
{
    return load(candidate->descriptor, error) ? candidate->descriptor->operations : NULL;
}

bool keel_try_plugin(const struct keel_plugin_info *plugin, struct keel_error *error)
{
    struct keel_descriptor *descriptor = (struct keel_descriptor *)plugin;

    return can_run(descriptor, error) && (!descriptor->kind || load(descriptor, error));
}

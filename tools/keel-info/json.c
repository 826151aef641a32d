/* The report for programs. */
#include "info.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdlib.h>

static void *allocate(size_t size)
{
    void *memory = malloc(size);

    if (!memory) {
        fputs("keel-info: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

static void add_text(cJSON *object, const char *key, const char *text)
{
    cJSON_AddItemToObject(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static cJSON *describe_plugin(const struct keel_plugin_info *plugin)
{
    struct keel_error why;
    bool usable = probe_plugin(plugin, &why);
    cJSON *object = cJSON_CreateObject();

    add_text(object, "kind", plugin->kind);
    add_text(object, "name", plugin->name);
    add_text(object, "version", plugin->version);
    add_text(object, "api", plugin->api);
    add_text(object, "summary", plugin->summary);
    add_text(object, "descriptor", plugin->path);
    add_text(object, "library", plugin->library);
    cJSON_AddNumberToObject(object, "priority", plugin->priority);
    cJSON_AddBoolToObject(object, "remote", plugin->remote);
    cJSON_AddBoolToObject(object, "allowed", plugin->allowed);
    cJSON_AddBoolToObject(object, "usable", usable);
    add_text(object, "reason", usable ? NULL : why.text);
    return object;
}

static cJSON *describe_setting(const struct keel_setting *setting)
{
    cJSON *object = cJSON_CreateObject();
    char number[24];

    /* cJSON's own numbers are doubles, which would round a large size. */
    snprintf(number, sizeof number, "%" PRId64, setting->number);

    add_text(object, "name", setting->name);
    add_text(object, "variable", setting->variable);
    add_text(object, "type", keel_setting_type_name(setting->type));
    add_text(object, "value", setting->text);
    cJSON_AddRawToObject(object, "number", setting->type == KEEL_SETTING_TEXT ? "null" : number);
    add_text(object, "source", setting->source);
    add_text(object, "default", setting->default_text);
    add_text(object, "minimum", setting->minimum);
    add_text(object, "maximum", setting->maximum);
    add_text(object, "choices", setting->choices);
    add_text(object, "help", setting->help);
    return object;
}

static void add_installation(cJSON *report)
{
    char api[24];

    snprintf(api, sizeof api, "%d.%d", KEEL_API_MAJOR, KEEL_API_MINOR);
    add_text(report, "version", KEEL_VERSION);
    add_text(report, "api", api);

    cJSON *folders = cJSON_AddObjectToObject(report, "folders");

    add_text(folders, "bindir", keel_folder(KEEL_BINDIR));
    add_text(folders, "libdir", keel_folder(KEEL_LIBDIR));
    add_text(folders, "includedir", keel_folder(KEEL_INCLUDEDIR));
    add_text(folders, "sysconfdir", keel_folder(KEEL_SYSCONFDIR));
}

static cJSON *make_report(void)
{
    cJSON *report = cJSON_CreateObject();

    add_installation(report);

    cJSON *plugins = cJSON_AddArrayToObject(report, "plugins");
    cJSON *settings = cJSON_AddArrayToObject(report, "settings");
    cJSON *errors = cJSON_AddArrayToObject(report, "errors");

    for (const struct keel_plugin_info *plugin = NULL; (plugin = keel_next_plugin(plugin));)
        cJSON_AddItemToArray(plugins, describe_plugin(plugin));
    for (const struct keel_setting *setting = NULL; (setting = keel_next_setting(setting));)
        cJSON_AddItemToArray(settings, describe_setting(setting));
    for (size_t index = 0; keel_configuration_fault(index); index++)
        cJSON_AddItemToArray(errors, cJSON_CreateString(keel_configuration_fault(index)));
    return report;
}

void print_json(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = allocate, .free_fn = free});

    cJSON *report = make_report();
    char *text = cJSON_Print(report);

    puts(text);
    free(text);
    cJSON_Delete(report);
}

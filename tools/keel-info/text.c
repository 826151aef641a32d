/* The report for people. */
#include "info.h"

static void print_plugin(const struct keel_plugin_info *plugin)
{
    struct keel_error why;
    bool usable = probe_plugin(plugin, &why);
    const char *state = !usable ? "unusable" : plugin->allowed ? "usable" : "left out";
    char priority[16] = "";

    if (*plugin->library)
        snprintf(priority, sizeof priority, "%d", plugin->priority);

    printf("  %-11s %-8s %-8s %-4s %8s  %-9s %s\n", plugin->kind, plugin->name, plugin->version,
           plugin->api, priority, state, plugin->summary);
    if (!usable)
        printf("      %s\n", why.text);
}

static void print_setting(const struct keel_setting *setting)
{
    printf("  %s = %s  (%s)\n", setting->name, *setting->text ? setting->text : "\"\"",
           setting->source);
    printf("      %s [%s", setting->help,
           setting->choices ? setting->choices : keel_setting_type_name(setting->type));

    if (setting->minimum)
        printf(", from %s", setting->minimum);
    if (setting->maximum)
        printf(", up to %s", setting->maximum);
    if (setting->text != setting->default_text)
        printf("; default %s", *setting->default_text ? setting->default_text : "\"\"");
    puts("]");
}

void print_text(void)
{
    printf("Keel MPI %s, plugin API %d.%d\n", KEEL_VERSION, KEEL_API_MAJOR, KEEL_API_MINOR);
    printf("  programs   %s\n", keel_folder(KEEL_BINDIR));
    printf("  libraries  %s\n", keel_folder(KEEL_LIBDIR));
    printf("  headers    %s\n", keel_folder(KEEL_INCLUDEDIR));
    printf("  settings   %s/keel\n", keel_folder(KEEL_SYSCONFDIR));

    puts("\nPlugins\n  KIND        NAME     VERSION  API  PRIORITY  STATE     SUMMARY");
    for (const struct keel_plugin_info *plugin = NULL; (plugin = keel_next_plugin(plugin));)
        print_plugin(plugin);

    puts("\nSettings");
    for (const struct keel_setting *setting = NULL; (setting = keel_next_setting(setting));)
        print_setting(setting);

    fflush(stdout);
    for (size_t index = 0; keel_configuration_fault(index); index++)
        fprintf(stderr, "keel-info: %s\n", keel_configuration_fault(index));
}

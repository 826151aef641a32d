/* Choosing and loading plugins. Calls come after keel_core_start, and must not overlap. */
#ifndef KEEL_CORE_PLUGINS_H
#define KEEL_CORE_PLUGINS_H

#include <keel/plugin.h>

/* A plugin that the settings allow and whose descriptor says that it can run here. */
struct keel_candidate {
    const char *name;
    int priority;
    bool requested; /* the user named it, so its failure is an error */
    bool remote;    /* it serves only jobs that span nodes: do not load it unasked for others */
    struct keel_descriptor *descriptor;
};

/* The candidates of a kind, highest priority first, from descriptors alone. The array lasts as
 * long as the process, and may be empty. Fails if a requested plugin cannot run. */
bool keel_select_plugins(const char *kind, const struct keel_candidate **candidates, size_t *count,
                         struct keel_error *error);

/* Loads a candidate for good, once, and gives its kind's table of operations, which holds
 * every call that the kind requires. On failure it gives NULL, and the error names the file, the
 * cause and the remedy. The caller then stops if the plugin was requested, and otherwise passes the
 * text to keel_notice and goes on without it. */
const void *keel_load_plugin(const struct keel_candidate *candidate, struct keel_error *error);

/* What a descriptor says. A text that it does not give is empty. */
struct keel_plugin_info {
    const char *kind, *name, *version, *api, *summary;
    const char *path;    /* of the descriptor */
    const char *library; /* empty if the kind is "library": that only declares settings */
    int priority;
    bool remote;
    bool allowed; /* by the setting that chooses plugins of its kind */
};

/* The descriptor after `previous`, or the first after NULL; NULL at the end. Broken ones are among
 * them. These two calls work even if keel_core_start failed. */
const struct keel_plugin_info *keel_next_plugin(const struct keel_plugin_info *previous);

/* Whether a plugin can run here. This loads it for good, even if it is not allowed. */
bool keel_try_plugin(const struct keel_plugin_info *plugin, struct keel_error *error);

#endif

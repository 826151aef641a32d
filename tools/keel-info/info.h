/* The parts of keel-info. All come after keel_core_start, whether or not that succeeded. */
#ifndef INFO_H
#define INFO_H

#include <keel/core/paths.h>
#include <keel/core/plugins.h>
#include <keel/core/settings.h>

/* Whether a plugin can run. It is loaded in a child, so that one which crashes is just unusable. */
bool probe_plugin(const struct keel_plugin_info *plugin, struct keel_error *why);

void print_text(void);
void print_json(void);

#endif

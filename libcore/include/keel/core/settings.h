/* The registry of settings: every one that a descriptor declares, with its value and its source.
 *
 * keel_core_start fills it, and it does not change afterwards, so any thread may read it. */
#ifndef KEEL_CORE_SETTINGS_H
#define KEEL_CORE_SETTINGS_H

#include <keel/plugin.h>

/* Reads the descriptors, the configuration files, the environment and `overrides` (the command
 * line's "transport.tcp.interfaces=eth0" strings, ended by NULL; or NULL), and checks every value
 * and every plugin name. Only the first call does anything; later ones repeat its result. */
bool keel_core_start(const char *const *overrides, struct keel_error *error);

/* The value of a declared setting, by its full name, as in "engine.credit". Integers, sizes
 * (bytes), durations (nanoseconds) and booleans (0, 1) are numbers. */
const char *keel_text_setting(const char *name);
int64_t keel_number_setting(const char *name);

/* Puts the overrides into this process's environment, for its children to inherit. */
bool keel_export_overrides(struct keel_error *error);

#endif

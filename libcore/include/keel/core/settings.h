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
 * (bytes), durations (nanoseconds) and booleans (0, 1) are numbers. A choice is both: its word,
 * and its place among the choices. */
const char *keel_text_setting(const char *name);
int64_t keel_number_setting(const char *name);

/* Changes a setting, before anything has used it, and while no other thread reads any. */
bool keel_change_setting(const char *name, const char *text, const char *source,
                         struct keel_error *error);

/* Puts the overrides into this process's environment, for its children to inherit. */
bool keel_export_overrides(struct keel_error *error);

enum keel_setting_type {
    KEEL_SETTING_TEXT,
    KEEL_SETTING_INTEGER,
    KEEL_SETTING_SIZE,
    KEEL_SETTING_DURATION,
    KEEL_SETTING_BOOLEAN,
    KEEL_SETTING_CHOICE,
};

const char *keel_setting_type_name(enum keel_setting_type type);

struct keel_setting {
    const char *name;     /* "transport.shm.pool" */
    const char *variable; /* "KEEL_TRANSPORT_SHM_POOL" */
    const char *help;
    enum keel_setting_type type;
    const char *default_text;
    const char *minimum, *maximum, *choices; /* as the descriptor has them, or NULL */

    const char *text;
    int64_t number;
    const char *source; /* "default", "FILE:LINE", the variable, or "command line" */
};

/* The setting after `previous`, or the first after NULL; NULL at the end. These two calls work
 * even if keel_core_start failed. */
const struct keel_setting *keel_next_setting(const struct keel_setting *previous);

/* Each fault that keel_core_start found, from index 0; NULL at the end. */
const char *keel_configuration_fault(size_t index);

#endif

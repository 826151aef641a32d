/* Turning a setting's text into its number. */
#ifndef CORE_VALUES_H
#define CORE_VALUES_H

#include <keel/core/settings.h>

/* The types' names, in the order of enum keel_setting_type. */
#define TYPE_NAMES "text, integer, size, duration, boolean, choice"

/* Checks the text against the setting's type, choices and limits. The error is a phrase that
 * follows the value: "is not ...". */
bool parse_value(const struct keel_setting *setting, const char *text, int64_t *number,
                 struct keel_error *error);

#endif

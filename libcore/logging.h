/* The log's side towards the rest of this library. */
#ifndef CORE_LOGGING_H
#define CORE_LOGGING_H

#include <keel/core/settings.h>

/* Checks the `log` setting, and follows it from now on. */
bool configure_log(const struct keel_setting *setting, struct keel_error *error);

/* Writes a line, whatever the levels. */
__attribute__((format(printf, 2, 0))) void write_log(const char *part, const char *format,
                                                     va_list arguments);

#endif

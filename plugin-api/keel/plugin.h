/* What every Keel plugin has in common: its entry point, and the services that it is handed.
 *
 * A plugin imports no symbol from Keel. Every table begins with its size, and a minor version of
 * the API only appends to tables, so test a late member with KEEL_HAS before using it. */
#ifndef KEEL_PLUGIN_H
#define KEEL_PLUGIN_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define KEEL_API_MAJOR 1
#define KEEL_API_MINOR 0

/* Whether a table is long enough to hold `member`, and sets it. */
#define KEEL_HAS(table, member)                                                                    \
    ((size_t)((const char *)(&(table)->member + 1) - (const char *)(table)) <= (table)->size &&    \
     (table)->member)

/* How a call that never blocks went. */
enum keel_result {
    KEEL_DONE,
    KEEL_PENDING, /* begun; its end is reported later */
    KEEL_RETRY,   /* nothing was done; call again after some progress */
    KEEL_FAILED,
};

/* A sentence for the user: what failed, why, and what to do. No prefix and no final newline. */
struct keel_error {
    char text[1024];
};

/* Fills `error` and returns false. */
__attribute__((format(printf, 2, 3), cold)) static inline bool keel_fail(struct keel_error *error,
                                                                         const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

/* Names a process among all jobs. */
struct keel_process {
    uint64_t job;
    int32_t rank;
};

enum keel_log_level {
    KEEL_LOG_ERROR,
    KEEL_LOG_WARNING,
    KEEL_LOG_INFO,
    KEEL_LOG_DEBUG,
};

/* The services of one plugin. They last as long as the process, and any thread may call them. */
struct keel_host {
    size_t size;

    /* The most talkative level that the user wants from this plugin. */
    enum keel_log_level log_level;
    __attribute__((format(printf, 3, 4))) void (*log)(const struct keel_host *host,
                                                      enum keel_log_level level, const char *format,
                                                      ...);

    /* The value of a setting that the plugin's descriptor declares, already checked against its
     * type. Integers, sizes (bytes), durations (nanoseconds) and booleans (0, 1) are numbers. */
    const char *(*text_setting)(const struct keel_host *host, const char *key);
    int64_t (*number_setting)(const struct keel_host *host, const char *key);
};

struct keel_plugin {
    size_t size;
    const char *kind; /* "transport", "collective", "launcher" or "kvs" */
    const char *name;
    const void *operations; /* the table that the kind's header defines */
};

/* The one symbol that a plugin exports. It is called once, and starts no work. */
__attribute__((visibility("default"))) const struct keel_plugin *
keel_plugin_v1(const struct keel_host *host);

#endif

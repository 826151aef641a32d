/* The log, and messages to the user. Any thread may call these. */
#ifndef KEEL_CORE_LOG_H
#define KEEL_CORE_LOG_H

#include <keel/plugin.h>

/* Says who is speaking in each line from now on, as in "rank 3". The text is copied. */
void keel_log_identify(const char *who);

/* The most talkative level that the `log` setting wants from a part, such as "transport.tcp". */
enum keel_log_level keel_log_level_of(const char *part);

/* Writes one line to stderr, in one piece, if the part's level allows. */
__attribute__((format(printf, 3, 4))) void keel_log(const char *part, enum keel_log_level level,
                                                    const char *format, ...);

/* Tells the user of a fault in the installation or the settings that does not stop the job.
 * Every process of a job finds the same faults, so the text goes to a reporter that can drop
 * repeats. The default one writes "keel: TEXT" to stderr. */
__attribute__((format(printf, 1, 2))) void keel_notice(const char *format, ...);
void keel_set_reporter(void (*reporter)(const char *text));

#endif

#include <keel/core/log.h>

#include "logging.h"
#include "select.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* In the order of enum keel_log_level. */
#define LEVEL_NAMES "error, warning, info, debug"

#define LINE_SIZE 2048

/* A word of the setting: "LEVEL", or "PART=LEVEL". */
struct rule {
    const char *part;
    const char *level;
    char word[NAME_SIZE];
};

typedef void reporter_function(const char *text);

static const char *_Atomic rules = "";
static reporter_function *_Atomic current_reporter;

static pthread_mutex_t speaker_lock = PTHREAD_MUTEX_INITIALIZER;
static char speaker[64];

static bool next_rule(const char **list, struct rule *rule)
{
    if (!next_word(list, rule->word))
        return false;

    char *equals = strchr(rule->word, '=');

    rule->part = equals ? rule->word : "";
    rule->level = equals ? equals + 1 : rule->word;
    if (equals)
        *equals = '\0';
    return true;
}

static bool check_rule(const struct rule *rule, struct keel_error *error)
{
    if (find_word(LEVEL_NAMES, rule->level) < 0)
        return keel_fail(error, "there is no log level \"%s\"; %s", rule->level,
                         advise(rule->level, LEVEL_NAMES).text);

    for (const struct kind *kind = kinds; kind->name; kind++) {
        const char *plugin = after_prefix(rule->part, kind->name);

        if (plugin)
            return check_mention(kind, plugin, false, error);
    }
    return true;
}

bool configure_log(const struct keel_setting *setting, struct keel_error *error)
{
    struct rule rule;

    for (const char *list = setting->text; next_rule(&list, &rule);)
        if (!check_rule(&rule, error))
            return locate_error(error, setting->source, 0);

    rules = setting->text;
    return true;
}

enum keel_log_level keel_log_level_of(const char *part)
{
    enum keel_log_level level = KEEL_LOG_WARNING;
    size_t closest = 0;
    struct rule rule;

    for (const char *list = rules; next_rule(&list, &rule);) {
        bool covers = !*rule.part || same_name(part, rule.part) || after_prefix(part, rule.part);

        if (covers && strlen(rule.part) >= closest) {
            closest = strlen(rule.part);
            level = (enum keel_log_level)find_word(LEVEL_NAMES, rule.level);
        }
    }
    return level;
}

void keel_log_identify(const char *who)
{
    pthread_mutex_lock(&speaker_lock);
    snprintf(speaker, sizeof speaker, "%.60s: ", who);
    pthread_mutex_unlock(&speaker_lock);
}

/* One write keeps the line whole, and clear of the program's own stdio. */
static void write_line(const char *heading, const char *text)
{
    char line[2 * LINE_SIZE];
    int length = snprintf(line, sizeof line, "keel: %s%s\n", heading, text);

    while (write(STDERR_FILENO, line, (size_t)length) < 0 && errno == EINTR)
        continue;
}

void write_log(const char *part, const char *format, va_list arguments)
{
    int saved_errno = errno;
    char heading[sizeof speaker + NAME_SIZE];
    char text[LINE_SIZE];

    vsnprintf(text, sizeof text, format, arguments);

    pthread_mutex_lock(&speaker_lock);
    snprintf(heading, sizeof heading, "%s%.150s: ", speaker, part);
    pthread_mutex_unlock(&speaker_lock);

    write_line(heading, text);
    errno = saved_errno;
}

void keel_log(const char *part, enum keel_log_level level, const char *format, ...)
{
    va_list arguments;

    if (level > keel_log_level_of(part))
        return;

    va_start(arguments, format);
    write_log(part, format, arguments);
    va_end(arguments);
}

void keel_set_reporter(void (*reporter)(const char *text))
{
    current_reporter = reporter;
}

void keel_notice(const char *format, ...)
{
    reporter_function *reporter = current_reporter;
    char text[LINE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    if (reporter)
        reporter(text);
    else
        write_line("", text);
}

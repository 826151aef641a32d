#include "registry.h"

#include <keel/core/log.h>

#include "files.h"
#include "values.h"

#include <stdlib.h>
#include <string.h>

static STAILQ_HEAD(, setting) settings = STAILQ_HEAD_INITIALIZER(settings);

static bool check_text(const struct keel_setting *setting, const char *what, const char *text,
                       int64_t *number, struct keel_error *error)
{
    struct keel_error cause;

    return !text || parse_value(setting, text, number, &cause) ||
           keel_fail(error, "the %s \"%.200s\" of %s %s", what, text, setting->name, cause.text);
}

bool check_declaration(const struct keel_setting *declaration, struct keel_error *error)
{
    int64_t number;

    if (declaration->type == KEEL_SETTING_CHOICE && !declaration->choices)
        return keel_fail(error, "%s is a choice, but has no choices", declaration->name);
    if (find_setting(declaration->name))
        return keel_fail(error, "%s is declared twice", declaration->name);

    return check_text(declaration, "minimum", declaration->minimum, &number, error) &&
           check_text(declaration, "maximum", declaration->maximum, &number, error) &&
           check_text(declaration, "default", declaration->default_text, &number, error);
}

bool declare_setting(const struct keel_setting *declaration, struct keel_error *error)
{
    struct setting *setting = calloc(1, sizeof *setting);

    if (!setting)
        return out_of_memory(error);

    char *variable = stpcpy(setting->variable, "KEEL_");

    for (size_t index = 0; declaration->name[index] && index < NAME_SIZE - 1; index++) {
        setting->name[index] = declaration->name[index];
        variable[index] = fold(declaration->name[index]);
    }

    setting->view = *declaration;
    setting->view.name = setting->name;
    setting->view.variable = setting->variable;
    setting->view.text = declaration->default_text;
    setting->view.source = "default";
    STAILQ_INSERT_TAIL(&settings, setting, link);
    return parse_value(&setting->view, setting->view.text, &setting->view.number, error);
}

struct setting *find_setting(const char *name)
{
    struct setting *setting;

    STAILQ_FOREACH (setting, &settings, link)
        if (same_name(setting->name, name))
            return setting;
    return NULL;
}

/* A choice as its descriptor spells it, so that callers can compare it. */
static const char *spell_choice(const char *choices, int64_t place, char word[NAME_SIZE])
{
    for (int64_t index = 0; index <= place; index++)
        next_word(&choices, word);
    return word;
}

bool assign_setting(struct setting *setting, const char *text, const char *source, int line,
                    struct keel_error *error)
{
    struct keel_setting *view = &setting->view;
    char choice[NAME_SIZE] = "";
    int64_t number = 0;

    if (!*text && view->type != KEEL_SETTING_TEXT)
        text = view->default_text;
    if (!check_text(view, "value", text, &number, error))
        return false;
    if (view->type == KEEL_SETTING_CHOICE)
        text = spell_choice(view->choices, number, choice);

    size_t source_size = strlen(source) + sizeof ":2147483647";
    char *assigned = malloc(strlen(text) + 1 + source_size);

    if (!assigned)
        return out_of_memory(error);

    char *kept_source = stpcpy(assigned, text) + 1;

    snprintf(kept_source, source_size, line > 0 ? "%s:%d" : "%s", source, line);
    free(setting->assigned);
    setting->assigned = assigned;
    view->text = assigned;
    view->number = number;
    view->source = kept_source;
    return true;
}

const struct keel_setting *keel_next_setting(const struct keel_setting *previous)
{
    const struct setting *next =
        previous ? STAILQ_NEXT((const struct setting *)previous, link) : STAILQ_FIRST(&settings);

    return next ? &next->view : NULL;
}

static const struct keel_setting *declared(const char *name)
{
    static const struct keel_setting missing = {.text = ""};
    const struct setting *setting = find_setting(name);

    if (setting)
        return &setting->view;

    keel_notice("no descriptor declares the setting %s; reinstall the part of Keel that it belongs "
                "to (see keel-info)",
                name);
    return &missing;
}

const char *keel_text_setting(const char *name)
{
    return declared(name)->text;
}

int64_t keel_number_setting(const char *name)
{
    return declared(name)->number;
}

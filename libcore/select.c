#include "select.h"

#include <keel/core/log.h>

#include "files.h"
#include "registry.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

struct selection {
    SLIST_ENTRY(selection) link;
    const struct kind *kind;
    size_t count;
    struct keel_candidate candidates[];
};

static SLIST_HEAD(, selection) selections;

struct names {
    char list[400];
};

static struct names installed_names(const struct kind *kind)
{
    const struct keel_descriptor *descriptor;
    struct names names = {""};

    STAILQ_FOREACH (descriptor, &descriptors, link)
        if (descriptor->kind == kind)
            append_word(names.list, sizeof names.list, descriptor->info.name);
    return names;
}

static bool not_installed(const struct kind *kind, const char *name, struct keel_error *error)
{
    return keel_fail(error, "the %s plugin \"%s\" is not installed; %s (see keel-info)", kind->name,
                     name, advise(name, installed_names(kind).list).text);
}

bool check_mention(const struct kind *kind, const char *name, bool strict, struct keel_error *error)
{
    char nearest[NAME_SIZE];

    if (find_descriptor(kind->name, name) || find_word(kind->family, name) >= 0)
        return true;
    if (strict || nearest_word(installed_names(kind).list, name, nearest))
        return not_installed(kind, name, error);
    return true;
}

static const struct keel_setting *choice_of(const struct kind *kind)
{
    return &find_setting(kind->name)->view;
}

static bool names_wanted(const struct kind *kind)
{
    const char *list = choice_of(kind)->text;
    char first[NAME_SIZE];

    return next_word(&list, first) && first[0] != '^';
}

static bool apply_word(const struct kind *kind, const char *word, bool wanted,
                       struct keel_error *error)
{
    const char *name = word + (word[0] == '^');
    struct keel_descriptor *descriptor = find_descriptor(kind->name, name);

    if (wanted && name != word)
        return keel_fail(error,
                         "\"%s\" follows %s plugins to use; either name those to use, or write ^ "
                         "and those to leave out",
                         word, kind->name);
    if (!descriptor)
        return wanted ? not_installed(kind, name, error) : check_mention(kind, name, false, error);

    descriptor->info.allowed = wanted;
    return true;
}

bool apply_choice(const struct kind *kind, struct keel_error *error)
{
    const char *list = choice_of(kind)->text;
    bool wanted = names_wanted(kind);
    struct keel_descriptor *descriptor;
    char word[NAME_SIZE];

    STAILQ_FOREACH (descriptor, &descriptors, link)
        if (descriptor->kind == kind)
            descriptor->info.allowed = !wanted;

    while (next_word(&list, word))
        if (!apply_word(kind, word, wanted, error))
            return locate_error(error, choice_of(kind)->source, 0);
    return true;
}

static bool is_named(const struct keel_descriptor *descriptor)
{
    return descriptor->info.allowed && names_wanted(descriptor->kind);
}

bool refuse_plugin(const struct keel_descriptor *descriptor, const char *cause, const char *remedy,
                   struct keel_error *error)
{
    const struct kind *kind = descriptor->kind;

    if (!kind)
        return keel_fail(error, "%s; repair or remove that file", cause);

    if (is_named(descriptor))
        return keel_fail(error, "the %s plugin \"%s\" cannot run: %s; %s, or choose another in %s",
                         kind->name, descriptor->info.name, cause, remedy,
                         strcmp(choice_of(kind)->source, COMMAND_LINE) ? choice_of(kind)->source
                                                                       : "the " COMMAND_LINE);

    return keel_fail(error, "the %s plugin \"%s\" cannot run: %s; %s, or leave it out with %s=^%s",
                     kind->name, descriptor->info.name, cause, remedy, choice_of(kind)->variable,
                     descriptor->info.name);
}

static bool any_file_matches(const char *patterns)
{
    char pattern[NAME_SIZE];
    bool matches = false;

    while (!matches && next_word(&patterns, pattern)) {
        glob_t found = {0};

        matches = glob(pattern, GLOB_NOSORT, NULL, &found) == 0;
        globfree(&found);
    }
    return matches;
}

bool can_run(const struct keel_descriptor *descriptor, struct keel_error *error)
{
    struct keel_error cause;

    if (descriptor->fault)
        return refuse_plugin(descriptor, descriptor->fault,
                             "install a build of it made for this Keel", error);

    if (!descriptor->kind || !*descriptor->requires || is_named(descriptor) ||
        any_file_matches(descriptor->requires))
        return true;

    keel_fail(&cause, "%s requires %s, which this machine lacks", descriptor->path,
              descriptor->requires);
    return refuse_plugin(descriptor, cause.text, "name it to try it all the same", error);
}

/* Missing hardware is ordinary, but a broken file is worth a word. */
static void pass_over(struct keel_descriptor *descriptor, const struct keel_error *why)
{
    if (!descriptor->fault)
        keel_log(descriptor->title, KEEL_LOG_INFO, "%s", why->text);
    else if (!descriptor->reported)
        keel_notice("%s", why->text);
    descriptor->reported = true;
}

static void add_candidate(struct selection *selection, struct keel_descriptor *descriptor)
{
    size_t place = selection->count++;

    for (; place > 0 && selection->candidates[place - 1].priority < descriptor->info.priority;
         place--)
        selection->candidates[place] = selection->candidates[place - 1];

    selection->candidates[place] = (struct keel_candidate){
        .name = descriptor->info.name,
        .priority = descriptor->info.priority,
        .requested = names_wanted(selection->kind),
        .remote = descriptor->info.remote,
        .descriptor = descriptor,
    };
    keel_log(descriptor->title, KEEL_LOG_DEBUG, "is a candidate, with priority %d",
             descriptor->info.priority);
}

/* A file of no known kind is reported here too: by now the runtime can drop repeated notices. */
static bool consider(struct selection *selection, struct keel_descriptor *descriptor,
                     struct keel_error *error)
{
    bool stray = !descriptor->kind && descriptor->fault;
    struct keel_error why;

    if (!stray && (descriptor->kind != selection->kind || !descriptor->info.allowed))
        return true;

    if (can_run(descriptor, &why))
        add_candidate(selection, descriptor);
    else if (!stray && names_wanted(selection->kind))
        return keel_fail(error, "%s", why.text);
    else
        pass_over(descriptor, &why);
    return true;
}

static struct selection *make_selection(const struct kind *kind, struct keel_error *error)
{
    struct keel_descriptor *descriptor;
    size_t room = 0;

    STAILQ_FOREACH (descriptor, &descriptors, link)
        room += descriptor->kind == kind;

    struct selection *selection =
        calloc(1, sizeof *selection + room * sizeof(struct keel_candidate));

    if (!selection) {
        out_of_memory(error);
        return NULL;
    }

    selection->kind = kind;
    STAILQ_FOREACH (descriptor, &descriptors, link) {
        if (!consider(selection, descriptor, error)) {
            free(selection);
            return NULL;
        }
    }

    SLIST_INSERT_HEAD(&selections, selection, link);
    return selection;
}

bool keel_select_plugins(const char *kind_name, const struct keel_candidate **candidates,
                         size_t *count, struct keel_error *error)
{
    const struct kind *kind = find_kind(kind_name);
    struct selection *selection;

    if (!kind)
        return keel_fail(error, "there is no kind of plugin called \"%s\"", kind_name);
    if (!keel_core_start(NULL, error))
        return false;

    SLIST_FOREACH (selection, &selections, link)
        if (selection->kind == kind)
            break;

    if (!selection)
        selection = make_selection(kind, error);
    if (!selection)
        return false;

    *candidates = selection->candidates;
    *count = selection->count;
    return true;
}

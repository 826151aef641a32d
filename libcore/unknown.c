#include "unknown.h"

#include <keel/core/settings.h>
#include <keel/core/suggest.h>

#include "select.h"

#include <string.h>

#define OTHER_VARIABLES "RANK SIZE LOCAL_RANK LOCAL_SIZE CC CXX FC"
#define PATH_VARIABLES "CONFIG PLUGIN_PATH"

/* The plugin that a name such as "transport.tcp.interfaces" points to. */
struct owner {
    const struct kind *kind;
    const struct keel_descriptor *descriptor;
    char name[NAME_SIZE];
};

static struct owner find_owner(const char *setting, const char *separators)
{
    struct owner owner = {0};
    const struct keel_descriptor *descriptor;

    for (const struct kind *kind = kinds; kind->name; kind++) {
        const char *rest = after_prefix(setting, kind->name);

        if (rest && strpbrk(rest, separators)) {
            owner.kind = kind;
            snprintf(owner.name, sizeof owner.name, "%.*s", (int)strcspn(rest, separators), rest);
        }
    }

    STAILQ_FOREACH (descriptor, &descriptors, link)
        if (descriptor->kind && after_prefix(setting, descriptor->title))
            owner.descriptor = descriptor;
    return owner;
}

/* Its settings are unknown, so no name can be wrong. */
static bool is_absent(const struct owner *owner)
{
    return owner->descriptor ? owner->descriptor->fault != NULL : owner->kind != NULL;
}

static bool excuse_absent(const struct owner *owner, bool strict, struct keel_error *error)
{
    return owner->descriptor || check_mention(owner->kind, owner->name, strict, error);
}

static const struct keel_setting *nearest_setting(const char *name)
{
    struct keel_suggestion suggestion = {.word = name};
    const struct keel_setting *nearest = NULL;

    for (const struct keel_setting *each = NULL; (each = keel_next_setting(each));) {
        keel_suggest(&suggestion, each->name);
        if (suggestion.best == each->name)
            nearest = each;
    }
    return nearest;
}

/* A key that was put in the wrong section keeps its own last part. */
static const struct keel_setting *misplaced_setting(const char *name)
{
    const char *dot = strrchr(name, '.');

    for (const struct keel_setting *each = NULL; (each = keel_next_setting(each));) {
        const char *own_dot = strrchr(each->name, '.');

        if (same_name(own_dot ? own_dot + 1 : each->name, dot ? dot + 1 : name))
            return each;
    }
    return NULL;
}

static bool refuse(const char *name, const struct owner *owner, const char *meant,
                   struct keel_error *error)
{
    char choices[512] = "";

    if (meant)
        return keel_fail(error, "there is no setting \"%s\"; did you mean \"%s\"? (see keel-info)",
                         name, meant);
    if (!owner->descriptor)
        return keel_fail(error, "there is no setting \"%s\"; keel-info lists them all", name);

    for (const struct keel_setting *each = NULL; (each = keel_next_setting(each));)
        if (after_prefix(each->name, owner->descriptor->title))
            append_word(choices, sizeof choices, each->name);
    return keel_fail(error, "there is no setting \"%s\"; %s (see keel-info)", name,
                     advise(name, choices).text);
}

bool excuse_setting(const char *name, bool strict, struct keel_error *error)
{
    struct owner owner = find_owner(name, ".");

    if (is_absent(&owner))
        return excuse_absent(&owner, strict, error);

    const struct keel_setting *meant = nearest_setting(name);

    if (!meant)
        meant = misplaced_setting(name);
    return refuse(name, &owner, meant ? meant->name : NULL, error);
}

bool excuse_variable(const char *name, struct keel_error *error)
{
    struct owner owner = find_owner(name, "_");
    char nearest[NAME_SIZE];

    if (find_word(OTHER_VARIABLES " " PATH_VARIABLES, name) >= 0 || !strncmp(name, "JOB", 3) ||
        after_prefix(name, "TEST"))
        return true;
    if (is_absent(&owner))
        return excuse_absent(&owner, false, error);
    if (nearest_word(PATH_VARIABLES, name, nearest))
        return keel_fail(error, "there is no such variable; did you mean \"KEEL_%s\"?", nearest);

    const struct keel_setting *meant = nearest_setting(name);

    /* Other software may have KEEL_ variables of its own. */
    if (!meant && !owner.descriptor)
        return true;
    if (!meant)
        return refuse(name, &owner, NULL, error);
    return keel_fail(error, "there is no such variable; did you mean \"%s\"? (see keel-info)",
                     meant->variable);
}

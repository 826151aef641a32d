#include "request.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* `pattern` is a name, in which * stands for anything. */
static void pass_on(struct texts *environment, const char *pattern)
{
    for (char **variable = environ; *variable; variable++) {
        char *name = need(strndup(*variable, strcspn(*variable, "=")));

        if (fnmatch(pattern, name, 0) == 0)
            set_variable(environment, *variable);
        free(name);
    }
}

static void apply_changes(struct texts *environment, const struct texts *changes)
{
    for (int index = 0; index < changes->count; index++) {
        const char *change = changes->items[index];

        if (strchr(change, '='))
            set_variable(environment, change);
        else
            pass_on(environment, change);
    }
}

bool inherits_all(const struct variables *shared, const struct variables *own)
{
    return (own->inherit == INHERIT_UNSAID ? shared : own)->inherit != INHERIT_NONE;
}

void build_environment(struct texts *environment, const struct variables *shared,
                       const struct variables *own)
{
    if (!inherits_all(shared, own))
        pass_on(environment, "KEEL_*");
    else
        for (char **variable = environ; *variable; variable++)
            add_text(environment, *variable);

    apply_changes(environment, &shared->changes);
    apply_changes(environment, &own->changes);
}

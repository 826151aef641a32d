#include "daemon/locality.h"

#include "daemon/node.h"

#include <keel/core/paths.h>

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const never_forwarded[] = {
    "HOST",
    "HOSTNAME",
    "DISPLAY",
    "XAUTHORITY",
    "SSH_*",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_*",
    "DBUS_SESSION_BUS_ADDRESS",
    "KRB5CCNAME",
    "SLURMD_NODENAME",
    "SLURM_NODEID",
    "SLURM_CPUS_ON_NODE",
    "SLURM_TASK_PID",
    "SLURM_TOPOLOGY_*",
    NULL,
};

/* A batch system may give each host its own. If it gives none, the user's value holds. */
static const char *const assigned_by_host[] = {"TMPDIR", "*_VISIBLE_DEVICES", NULL};

static bool is_among(const char *const *patterns, const char *assignment)
{
    char *name = need(strndup(assignment, strcspn(assignment, "=")));

    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    free(name);
    return *patterns;
}

static bool is_named(const struct application *application, const char *assignment)
{
    size_t length = strcspn(assignment, "=");

    for (int index = 0; index < application->named.count; index++) {
        const char *change = application->named.items[index];

        if (strcspn(change, "=") == length && strncmp(change, assignment, length) == 0)
            return true;
    }
    return false;
}

static bool has_item(const char *list, const char *item)
{
    size_t length = strlen(item);

    for (const char *found = list; (found = strstr(found, item)); found++)
        if ((found == list || found[-1] == ':') && (!found[length] || found[length] == ':'))
            return true;
    return false;
}

void prepend_item(struct texts *environment, const char *name, const char *item)
{
    const char *others = find_variable(environment, name);

    /* A spawned job inherits what its parent was given. */
    if (others && has_item(others, item))
        return;

    bool has_others = others && *others;
    char *assignment =
        format_text("%s=%s%s%s", name, item, has_others ? ":" : "", has_others ? others : "");

    set_variable(environment, assignment);
    free(assignment);
}

void search_first(struct texts *environment, const char *below_libdir)
{
    char *folder = format_text("%s%s", keel_folder(KEEL_LIBDIR), below_libdir);

    prepend_item(environment, "LD_LIBRARY_PATH", folder);
    free(folder);
}

void localise_environment(struct application *application)
{
    struct texts local = {0};

    for (int index = 0; index < application->environment.count; index++) {
        const char *assignment = application->environment.items[index];

        if (!is_among(never_forwarded, assignment) || is_named(application, assignment))
            add_text(&local, assignment);
    }

    for (char **own = environ; *own && application->inherits_all; own++)
        if ((is_among(never_forwarded, *own) || is_among(assigned_by_host, *own)) &&
            !is_named(application, *own))
            set_variable(&local, *own);

    /* The program was linked against a Keel that is not in the same place here. */
    if (*node.place.prefix)
        search_first(&local, "");
    free_texts(&application->environment);
    application->environment = local;
}

#include "daemon/standin.h"

#include "daemon/node.h"
#include "daemon/program.h"

#include <keel/core/paths.h>
#include <keel/core/settings.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A spawned job inherits what its parent was given. */
static void prepend(struct texts *environment, const char *name, const char *item)
{
    const char *others = find_variable(environment, name);

    if (others && strstr(others, item))
        return;

    bool has_others = others && *others;
    char *assignment =
        format_text("%s=%s%s%s", name, item, has_others ? ":" : "", has_others ? others : "");

    set_variable(environment, assignment);
    free(assignment);
}

/* False if Keel was built without it. */
static bool add_library(struct texts *environment, const char *name, const char *library)
{
    char *path = format_text("%s/keel/abi/%s", keel_folder(KEEL_LIBDIR), library);
    bool exists = access(path, R_OK) == 0;

    if (exists)
        prepend(environment, name, path);
    free(path);
    return exists;
}

/* The folder serves the names that are not sonames. */
static bool preload(struct texts *environment, const char *abi, struct keel_error *error)
{
    bool is_mpich = strcmp(abi, "mpich") == 0;

    if (strpbrk(keel_folder(KEEL_LIBDIR), " :"))
        return keel_fail(error, "--abi %s needs LD_PRELOAD, which cannot name the folder \"%s\"",
                         abi, keel_folder(KEEL_LIBDIR));

    return (add_library(environment, "LD_LIBRARY_PATH", "") &&
            add_library(environment, "LD_PRELOAD",
                        is_mpich ? "libmpifort.so.12" : "libmpi_mpifh.so.40") &&
            add_library(environment, "LD_PRELOAD", is_mpich ? "libmpi.so.12" : "libmpi.so.40")) ||
           keel_fail(error, "the Keel on %s was built without the interface of %s", node.host, abi);
}

bool arrange_standin(struct texts *environment, const char *path, struct keel_error *error)
{
    const char *abi = find_variable(environment, "KEEL_LAUNCH_ABI");
    enum linkage linkage = linkage_of(path);

    if (linkage == LINKAGE_KEEL)
        return true;

    /* On another host, nothing may have needed the settings yet. */
    if (!keel_core_start((const char *const *)node.place.settings.items, error))
        return false;

    abi = abi && *abi ? abi : keel_text_setting("launch.abi");
    if (strcmp(abi, "none") == 0)
        return true;
    if (linkage == LINKAGE_BUILT_IN && node.plan.size > 1)
        return keel_fail(
            error,
            "\"%s\" has another MPI linked into it, in which each rank would be alone; "
            "link it with a shared MPI library, or give --abi none to allow it",
            path);

    /* Without this, an mpi4py that was built for MPICH warns of Open MPI's variables. */
    char *size = format_text("PMI_SIZE=%d", node.plan.size);
    set_variable(environment, size);
    free(size);

    if (strcmp(abi, "auto") != 0)
        return preload(environment, abi, error);
    add_library(environment, "LD_AUDIT", "redirect.so");
    return true;
}

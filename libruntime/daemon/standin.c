#include "daemon/standin.h"

#include "daemon/node.h"
#include "daemon/program.h"

#include <keel/core/paths.h>
#include <keel/core/settings.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORDS_EXAMINED 32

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

/* Beside an auditor, the thread-local data of a program's libraries must fit into the loader's
 * spare room, which is too small even for jemalloc. Much more would starve small stacks. */
static void audit(struct texts *environment)
{
    const char *tunables = find_variable(environment, "GLIBC_TUNABLES");

    if (add_library(environment, "LD_AUDIT", "redirect.so") &&
        !(tunables && strstr(tunables, "optional_static_tls")))
        prepend(environment, "GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=8192");
}

/* Valgrind finds false errors beside an auditor. The program may be any word of the command. */
static bool choose(struct application *application, struct linkage all, struct keel_error *error)
{
    const struct texts *words = &application->arguments;
    bool shuns_auditor = all.needs_much_tls;

    for (int index = 0; index < words->count && index < WORDS_EXAMINED; index++) {
        const char *slash = strrchr(words->items[index], '/');
        struct linkage own = index > 0 ? linkage_of(words->items[index]) : all;

        shuns_auditor |=
            own.needs_much_tls || strcmp(slash ? slash + 1 : words->items[index], "valgrind") == 0;
        all.needs_mpich |= own.needs_mpich;
        all.needs_open_mpi |= own.needs_open_mpi;
    }

    if (!shuns_auditor)
        audit(&application->environment);
    else if (all.needs_mpich || all.needs_open_mpi)
        return preload(&application->environment, all.needs_mpich ? "mpich" : "openmpi", error);
    else
        add_library(&application->environment, "LD_LIBRARY_PATH", "");
    return true;
}

bool arrange_standin(struct application *application, const char *path, struct keel_error *error)
{
    struct texts *environment = &application->environment;
    const char *abi = find_variable(environment, "KEEL_LAUNCH_ABI");
    struct linkage linkage = linkage_of(path);

    if (linkage.needs_keel && !(node.plan.is_profiled && linkage.has_rpath))
        return true;

    /* On another host, nothing may have needed the settings yet. */
    if (!keel_core_start((const char *const *)node.place.settings.items, error))
        return false;

    abi = abi && *abi ? abi : keel_text_setting("launch.abi");
    if (strcmp(abi, "none") == 0)
        return true;
    if (linkage.has_mpi_built_in && node.plan.size > 1)
        return keel_fail(
            error,
            "\"%s\" has another MPI linked into it, in which each rank would be alone; "
            "link it with a shared MPI library, or give --abi none to allow it",
            path);

    /* Without this, an mpi4py that was built for MPICH warns of Open MPI's variables. */
    char *size = format_text("PMI_SIZE=%d", node.plan.size);
    set_variable(environment, size);
    free(size);

    return strcmp(abi, "auto") == 0 ? choose(application, linkage, error)
                                    : preload(environment, abi, error);
}

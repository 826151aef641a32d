#include "daemon/standin.h"

#include "daemon/locality.h"
#include "daemon/node.h"
#include "daemon/program.h"

#include <keel/core/paths.h>
#include <keel/core/settings.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORDS_EXAMINED 32

/* False if Keel was built without it. */
static bool add_library(struct texts *environment, const char *name, const char *library)
{
    char *path = format_text("%s/keel/abi/%s", keel_folder(KEEL_LIBDIR), library);
    bool exists = access(path, R_OK) == 0;

    if (exists)
        prepend_item(environment, name, path);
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
        prepend_item(environment, "GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=8192");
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

static bool has_standard_abi(const char *folder)
{
    char *path = format_text("%s/libmpi_abi.so.1", folder);
    bool exists = access(path, R_OK) == 0;

    free(path);
    return exists;
}

/* LD_LIBRARY_PATH beats a RUNPATH, and other MPIs have a library of the same name as Keel's. The
 * profiler's folder comes first there. */
static bool finds_own_library(const struct texts *environment, struct linkage linkage)
{
    const char *searched = find_variable(environment, "LD_LIBRARY_PATH");
    struct texts folders = {0};
    int first = 0;

    if (linkage.has_rpath || node.plan.is_profiled)
        return linkage.has_rpath != node.plan.is_profiled;

    split_text(&folders, searched ? searched : "", ":;");
    while (first < folders.count && !has_standard_abi(folders.items[first]))
        first++;

    bool is_own =
        first == folders.count || strcmp(folders.items[first], keel_folder(KEEL_LIBDIR)) == 0;
    free_texts(&folders);
    return is_own;
}

bool arrange_standin(struct application *application, const char *path, struct keel_error *error)
{
    struct texts *environment = &application->environment;
    const char *abi = find_variable(environment, "KEEL_LAUNCH_ABI");
    struct linkage linkage = linkage_of(path);

    if (linkage.needs_keel && finds_own_library(environment, linkage))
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

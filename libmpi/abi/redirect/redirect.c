/* An auditor for glibc's dynamic loader (see rtld-audit(7)), which mpiexec names in LD_AUDIT.
 * Whatever asks for another MPI's library gets Keel's, in spite of any RPATH or full path.
 *
 * It has no C library: a second copy of that would slow every start, and trouble debuggers. */
#include "abi/places.h"
#include "base/compiler.h"
#include "kernel.h"

#include <link.h>
#include <linux/limits.h>
#include <stdbool.h>
#include <sys/syscall.h>

#define OWN_NAME "/keel/abi/redirect.so"

/* This file's folder with a slash, and then the name of the latest answer. The loader holds its
 * lock while it asks. */
static char path[PATH_MAX + 64];
static size_t folder_length;
static bool is_profiled;

/* What follows `start` in the text; NULL if the text does not begin so. */
static const char *after(const char *text, const char *start)
{
    while (*start && *text == *start)
        text++, start++;
    return *start ? NULL : text;
}

static bool contains(const char *text, const char *part)
{
    while (*text && !after(text, part))
        text++;
    return *text;
}

static const char *base_name(const char *name)
{
    const char *base = name;

    for (; *name; name++)
        if (*name == '/')
            base = name + 1;
    return base;
}

static void find_folder_in(const char *list)
{
    size_t length = 0;

    for (; *list && !folder_length; list++) {
        if (*list == ':') {
            length = 0;
        } else if (length < PATH_MAX) {
            path[length++] = *list;
            if (*list == '/' && after(list, "/redirect.so") && length > sizeof "/keel/abi" - 1 &&
                after(list - (sizeof "/keel/abi" - 1), OWN_NAME))
                folder_length = length;
        }
    }
}

/* glibc gives constructors the arguments of main. */
__attribute__((constructor)) static void find_folder(UNUSED int count, UNUSED char **arguments,
                                                     char **environment)
{
    for (; environment && *environment; environment++) {
        if (after(*environment, "LD_AUDIT="))
            find_folder_in(after(*environment, "LD_AUDIT="));
        if (after(*environment, "LD_LIBRARY_PATH="))
            is_profiled = contains(*environment, PROFILER_FOLDER);
    }
}

static char *in_folder(const char *name)
{
    char *end = path + folder_length;

    while ((*end++ = *name++))
        continue;
    return path;
}

/* With or without further version numbers. */
static bool is_named(const char *name, const char *soname)
{
    const char *rest = after(name, soname);

    return rest && (!*rest || *rest == '.');
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): link.h has its own names */
EXPORTED unsigned la_version(UNUSED unsigned version)
{
    return folder_length ? 1 : 0;
}

EXPORTED char *la_objsearch(const char *name, UNUSED uintptr_t *cookie, unsigned stage)
{
    static const char *const replaced[] = {
        "libmpi.so.12",       "libmpifort.so.12",   "libmpich.so.12",
        "libmpichfort.so.12", "libmpi.so.0",        "libmpifort.so.0",
        "libmpi.so.40",       "libmpi_mpifh.so.40", "libmpi_usempi_ignore_tkr.so.40",
    };
    const char *abi_version = after(base_name(name), "libmpi_abi.so");

    if (stage != LA_SER_ORIG)
        return (char *)name;

    /* The profiler itself needs the real library. */
    if (abi_version && (!*abi_version || is_named(abi_version, ".1")) &&
        !contains(name, "/profile/" REAL_LIBRARY))
        return in_folder(is_profiled ? PROFILER : REAL_LIBRARY);

    for (size_t i = 0; i < LENGTH_OF(replaced); i++)
        if (is_named(base_name(name), replaced[i]))
            return in_folder(replaced[i]);
    return (char *)name;
}

/* Whether an entry with this tag has a name that begins so. */
static bool has_name(const struct link_map *object, ElfW(Sxword) tag, const char *start)
{
    uintptr_t strings = 0;

    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        strings = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : strings;

    /* The loader relocates the address, unless the section is read-only. */
    if (strings < object->l_addr)
        strings += object->l_addr;

    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag && after((const char *)(strings + entry->d_un.d_val), start))
            return true;
    return false;
}

static bool is_another_mpi(const struct link_map *object)
{
    static const char *const sonames[] = {"libmpi.so", "libmpich.so", "libmpi-", "libmpich-",
                                          "libmpi_abi.so"};

    for (size_t i = 0; i < LENGTH_OF(sonames); i++)
        if (has_name(object, DT_SONAME, sonames[i]))
            return !after(object->l_name, in_folder("")) &&
                   !has_name(object, DT_NEEDED, "libkeel-");
    return false;
}

static void say(const char *text)
{
    long length = 0;

    while (text[length])
        length++;
    call_kernel(SYS_write, 2, (long)text, length);
}

/* An MPI that came by another name or version would make each rank a world of its own. */
EXPORTED unsigned la_objopen(struct link_map *object, UNUSED Lmid_t space, UNUSED uintptr_t *cookie)
{
    if (is_another_mpi(object)) {
        say("keel: this program loads another MPI, ");
        say(object->l_name);
        say(", in which each rank would be alone; try mpiexec --abi mpich or --abi openmpi, "
            "or --abi none to allow it\n");
        call_kernel(SYS_exit_group, 1, 0, 0);
    }
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

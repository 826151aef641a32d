/* hwloc is slow to load, so it stands behind a module that only these questions open. */
#include "environment/hardware.h"

#include "error/error.h"
#include "info/info.h"
#include "procedures.h"

#include <keel/core/paths.h>

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

const char *hardware_level_name(int level)
{
    static const char names[HARDWARE_LEVELS][20] = HARDWARE_LEVEL_NAMES;

    return names[level];
}

int hardware_locate(int instances[HARDWARE_LEVELS])
{
    static __typeof__(keel_locate_v1) *locate;

    if (!locate) {
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%s/keel/locator.so", keel_folder(KEEL_LIBDIR));
        void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
        locate = module ? (__typeof__(locate))dlsym(module, "keel_locate_v1") : NULL;
    }

    if (!locate)
        return fail(MPI_ERR_OTHER, "%s; install hwloc, or reinstall Keel", dlerror());
    if (!locate(instances))
        return fail(MPI_ERR_OTHER, "hwloc cannot describe this machine: %s", strerror(errno));
    return MPI_SUCCESS;
}

int mpi_get_hw_resource_info(struct info **hw_info)
{
    struct info_pair pairs[HARDWARE_LEVELS] = {{0}};
    int instances[HARDWARE_LEVELS];
    int code = hardware_locate(instances);

    for (int level = 0; level < HARDWARE_LEVELS && !code; level++)
        if (instances[level] != HARDWARE_ABSENT)
            pairs[level] = (struct info_pair){hardware_level_name(level),
                                              instances[level] >= 0 ? "true" : "false"};
    return code ? code : info_new(pairs, HARDWARE_LEVELS, hw_info);
}

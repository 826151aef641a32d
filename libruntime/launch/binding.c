#include "launch/binding.h"

#include "launch/support.h"

#include <keel/core/paths.h>

#include <dlfcn.h>
#include <stdlib.h>

const struct binder *open_binder(const struct binding *binding, struct keel_error *error)
{
    char *path = format_text("%s/keel/binder.so", keel_folder(KEEL_LIBDIR));
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct binder *binder = module ? dlsym(module, "keel_binder_v1") : NULL;

    free(path);
    if (!binder) {
        keel_fail(error, "cannot bind ranks: %s; install hwloc, or reinstall Keel", dlerror());
        return NULL;
    }

    /* hwloc's own plugins find I/O devices, and take long to load. */
    setenv("HWLOC_PLUGINS_PATH", "", 0);
    return binder->open(binding, error) ? binder : NULL;
}

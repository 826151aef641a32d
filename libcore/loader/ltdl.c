#include "loader.h"

#include <ltdl.h>

void *open_object(const char *path, struct keel_error *error)
{
    lt_dlhandle object = NULL;
    lt_dladvise advice;

    if (lt_dlinit() != 0 || lt_dladvise_init(&advice) != 0) {
        keel_fail(error, "%s: libltdl cannot start: %s", path, lt_dlerror());
        return NULL;
    }

    if (lt_dladvise_local(&advice) == 0 && lt_dladvise_resident(&advice) == 0)
        object = lt_dlopenadvise(path, advice);
    lt_dladvise_destroy(&advice);

    /* libltdl says "file not found" whatever the cause. */
    if (!object)
        keel_fail(error, "%s: libltdl cannot load it, or a library that it needs (try ldd -r)",
                  path);
    return object;
}

void *find_symbol(void *object, const char *name)
{
    return lt_dlsym(object, name);
}

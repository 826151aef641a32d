#include "loader.h"

#include <dlfcn.h>
#include <string.h>

void *open_object(const char *path, struct keel_error *error)
{
    void *object = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);

    if (object)
        return object;

    /* The cause begins with the file's name, unless a library that it needs is at fault. */
    const char *cause = dlerror();

    if (strstr(cause, path))
        keel_fail(error, "%s", cause);
    else
        keel_fail(error, "%s: %s", path, cause);
    return NULL;
}

void *find_symbol(void *object, const char *name)
{
    return dlsym(object, name);
}

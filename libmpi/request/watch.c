/* A watched request gets a class of its own around the real one, so others pay nothing. */
#include "binding/bridge.h"
#include "request/request.h"

#include <stdlib.h>

struct watch {
    struct request_class class;
    const struct request_class *inner;
    struct request_watcher *watcher;
};

static struct watch *watch_of(const struct request *request)
{
    return container_of(request->class, struct watch, class);
}

static int start(struct request *request)
{
    struct watch *watch = watch_of(request);

    watch->watcher->start(watch->watcher);
    return watch->inner->start(request);
}

static int report(struct request *request, MPI_Status *status)
{
    struct watch *watch = watch_of(request);

    watch->watcher->finish(watch->watcher);
    return watch->inner->report(request, status);
}

static int dispose(struct request *request)
{
    struct watch *watch = watch_of(request);

    request->class = watch->inner;
    watch->watcher->dispose(watch->watcher);
    free(watch);
    return request->class->dispose(request);
}

bool request_watch(struct request *request, struct request_watcher *watcher)
{
    struct watch *watch = malloc(sizeof *watch);

    if (!watch)
        return false;

    *watch = (struct watch){*request->class, request->class, watcher};
    watch->class.start = watch->inner->start ? start : NULL;
    watch->class.report = report;
    watch->class.dispose = dispose;
    request->class = &watch->class;
    return true;
}

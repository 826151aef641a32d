/* Error handlers. */
#ifndef KEEL_ERROR_HANDLER_H
#define KEEL_ERROR_HANDLER_H

#include "binding/bridge.h"
#include "error/error.h"

struct errhandler {
    struct object object;
    bool ends_job;

    /* Of a user's handler. */
    const struct object_class *serves;
    any_function *function;
    const struct adapters *adapters;
};

extern struct object_class errhandler_class;

/* What an error that has no object is raised on; NULL outside the world model. */
struct object *errhandler_default_object(void);

/* The handler of errors that have not even that. */
struct errhandler *errhandler_initial(void);

int errhandler_new(const struct object_class *serves, any_function *function,
                   struct errhandler **errhandler);

/* Checks that the handler may be set on objects of this class. */
int errhandler_check(const struct errhandler *errhandler, const struct object_class *class);

/* These serve every class of object that has a handler. */
int errhandler_set(void *any, struct errhandler *errhandler);
int errhandler_get(void *object, struct errhandler **errhandler);
int errhandler_call(void *object, const char *function, int code);

/* Ends the job with the message, or calls the user's function without the lock, or does nothing. */
void errhandler_invoke(struct errhandler *errhandler, void *handle, int code, const char *message);

#endif

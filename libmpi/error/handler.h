/* Error handlers. */
#ifndef KEEL_ERROR_HANDLER_H
#define KEEL_ERROR_HANDLER_H

#include "error/error.h"

struct errhandler {
    struct object object;
    bool ends_job;
};

extern struct object_class errhandler_class;

/* The handler of errors that have no object to be raised on. */
struct errhandler *errhandler_initial(void);

#endif

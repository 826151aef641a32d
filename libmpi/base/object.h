/* What communicators, datatypes and the other objects share: a handle and a count of references.
 * Each begins with a `struct object`, so these calls take any of them. The caller holds the lock.
 */
#ifndef KEEL_BASE_OBJECT_H
#define KEEL_BASE_OBJECT_H

#include "base/compiler.h"
#include "base/handles.h"

#include <stdbool.h>
#include <sys/queue.h>

struct object;

struct object_class {
    /* Indexed by a handle's distance from the null handle; NULL where there is none just now. */
    struct object **predefined;
    size_t predefined_count;
    const void *null_handle;
    struct handles handles;

    const char *noun;      /* "communicator" */
    const char *null_name; /* "MPI_COMM_NULL" */
    int error;             /* MPI_ERR_COMM */
    void (*destroy)(struct object *object);
};

struct object {
    struct object_class *class;
    int64_t references;
    int handle;    /* 0 while the user holds none */
    int published; /* how often the user has been given the handle, less the frees */
    struct errhandler *errhandler;                /* a reference, in the classes that have one */
    SLIST_HEAD(attributes, attribute) attributes; /* newest first */
};

/* A new object, with one reference. */
#define NEW_OBJECT(of) ((struct object){.class = (of), .references = 1})

/* Initialises a predefined object, which is never destroyed. */
#define PREDEFINED_OBJECT(of, number)                                                              \
    {                                                                                              \
        .class = (of), .references = INT64_MAX / 2, .handle = (number)                             \
    }

/* NULL unless the handle is a live one of this class. */
static inline void *object_find(const struct object_class *class, const void *handle)
{
    uintptr_t distance = (uintptr_t)handle - (uintptr_t) class->null_handle;

    if (likely(distance < class->predefined_count))
        return class->predefined[distance];
    return handles_find(&class->handles, (uintptr_t)handle);
}

COLD int describe_bad_handle(const char *name, const struct object_class *class,
                             const void *handle);

/* Describes why object_find found nothing for the named argument, and gives the error class. */
static inline int fail_handle(const char *name, const struct object_class *class,
                              const void *handle)
{
    return surely_failed(describe_bad_handle(name, class, handle));
}

static inline void *object_retain(void *object)
{
    ((struct object *)object)->references++;
    return object;
}

/* Takes NULL too. */
static inline void object_release(void *any)
{
    struct object *object = any;

    if (object && unlikely(--object->references == 0))
        object->class->destroy(object);
}

static inline bool object_is_predefined(const void *any)
{
    const struct object *object = any;

    return object->handle != 0 && object->handle < FIRST_HANDLE;
}

/* The null handle if the user holds none. */
static inline void *object_handle(const void *any)
{
    const struct object *object = any;

    return object->handle ? (void *)(intptr_t)object->handle : (void *)object->class->null_handle;
}

/* Hands one of the caller's references to the user, and makes sure that the object has a handle.
 * On failure the reference is released. */
int object_publish(void *any);

/* Undoes one object_publish. The handle dies with the last of them. */
void object_withdraw(void *any);

#endif

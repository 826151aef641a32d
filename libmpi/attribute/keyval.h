/* The keys of attributes, and their callbacks. The caller holds the lock. */
#ifndef KEEL_ATTRIBUTE_KEYVAL_H
#define KEEL_ATTRIBUTE_KEYVAL_H

#include "base/object.h"
#include "binding/bridge.h"

/* A key stays valid while any attribute has it, even after the user has freed it. */
struct keyval {
    int key;
    bool freed;
    size_t references;
    const struct object_class *class;
    const struct adapters *adapters;
    struct user_callback copy;   /* or the standard ABI's MPI_NULL_COPY_FN or MPI_DUP_FN */
    struct user_callback delete; /* or NULL */
};

int keyval_create(const struct object_class *class, any_function *copy, any_function *delete,
                  void *extra_state, int *key);
int keyval_free(const struct object_class *class, int *key);

/* Fails unless the key is a live one that the user made for this class. Takes no reference. */
int keyval_find(const struct object_class *class, int key, struct keyval **keyval);

/* NULL unless it is a live key, of any class. */
struct keyval *keyval_numbered(int key);

void keyval_release(struct keyval *keyval);

/* Run a callback, with the lock released. The caller holds a reference to the key. */
int keyval_call_copy(const struct keyval *keyval, const void *object, void *value, void **copy,
                     int *wanted);
int keyval_call_delete(const struct keyval *keyval, const void *object, void *value);

#endif

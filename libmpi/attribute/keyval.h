/* The keys of attributes, and their callbacks. The caller holds the lock. */
#ifndef KEEL_ATTRIBUTE_KEYVAL_H
#define KEEL_ATTRIBUTE_KEYVAL_H

#include "base/object.h"

/* Any of the user's functions. Only its adapter knows the real type. */
typedef void any_callback(void);

struct keyval;

/* Calls a key's callbacks as their language and binary interface expect, without the lock. */
struct keyval_adapter {
    int (*copy)(const struct keyval *keyval, void *handle, void *value, void **copy, int *wanted);
    int (*delete)(const struct keyval *keyval, void *handle, void *value);
};

struct keyval_callbacks {
    const struct keyval_adapter *adapter;
    any_callback *copy;   /* or the standard ABI's MPI_NULL_COPY_FN or MPI_DUP_FN */
    any_callback *delete; /* or NULL */
    void *extra_state;
};

/* A key stays valid while any attribute has it, even after the user has freed it. */
struct keyval {
    int key;
    bool freed;
    size_t references;
    const struct object_class *class;
    struct keyval_callbacks callbacks;
};

int keyval_create(const struct object_class *class, struct keyval_callbacks callbacks, int *key);
int keyval_create_in_c(const struct object_class *class, any_callback *copy, any_callback *delete,
                       void *extra_state, int *key);
int keyval_free(const struct object_class *class, int *key);

/* Fails unless the key is a live one that the user made for this class. Takes no reference. */
int keyval_find(const struct object_class *class, int key, struct keyval **keyval);
void keyval_release(struct keyval *keyval);

/* Run a callback, with the lock released. The caller holds a reference to the key. */
int keyval_call_copy(const struct keyval *keyval, const void *object, void *value, void **copy,
                     int *wanted);
int keyval_call_delete(const struct keyval *keyval, const void *object, void *value);

#endif

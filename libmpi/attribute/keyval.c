#include "attribute/keyval.h"

#include "engine/lock.h"
#include "error/error.h"

#include <stdlib.h>

static struct handles keys;

int keyval_create(const struct object_class *class, struct keyval_callbacks callbacks, int *key)
{
    struct keyval *keyval = malloc(sizeof *keyval);
    int handle = keyval ? handles_add(&keys, keyval) : 0;

    if (!handle) {
        free(keyval);
        return fail_no_memory();
    }

    *keyval = (struct keyval){handle, .references = 1, .class = class, .callbacks = callbacks};
    *key = handle;
    return MPI_SUCCESS;
}

static bool is_predefined(int key)
{
    return (key >= MPI_TAG_UB && key <= MPI_UNIVERSE_SIZE) ||
           (key >= MPI_WIN_BASE && key <= MPI_WIN_MODEL);
}

int keyval_find(const struct object_class *class, int key, struct keyval **keyval)
{
    *keyval = handles_find(&keys, (uintptr_t)key);

    if (key == MPI_KEYVAL_INVALID)
        return fail(MPI_ERR_KEYVAL, "keyval is MPI_KEYVAL_INVALID");
    if (is_predefined(key))
        return fail(MPI_ERR_KEYVAL,
                    "keyval is %d, a predefined key, which can only be read from a %s", key,
                    key < MPI_WIN_BASE ? "communicator" : "window");
    if (!*keyval)
        return fail(MPI_ERR_KEYVAL, "keyval is %d, which has been freed or was never made", key);
    if ((*keyval)->class != class)
        return fail(MPI_ERR_KEYVAL, "keyval is %d, which was made for a %s, not a %s", key,
                    (*keyval)->class->noun, class->noun);
    return MPI_SUCCESS;
}

void keyval_release(struct keyval *keyval)
{
    if (--keyval->references > 0)
        return;

    handles_remove(&keys, keyval->key);
    free(keyval);
}

int keyval_free(const struct object_class *class, int *key)
{
    struct keyval *keyval;
    int code = keyval_find(class, *key, &keyval);

    if (code)
        return code;

    /* Libraries free a key from its own delete callback, so once for each object that has it. */
    if (!keyval->freed) {
        keyval->freed = true;
        keyval_release(keyval);
    }
    *key = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

static int outcome(const struct keyval *keyval, const char *callback, int code)
{
    if (code == MPI_SUCCESS)
        return MPI_SUCCESS;
    return fail(code > 0 ? code : MPI_ERR_OTHER, "the %s callback of keyval %d returned %d",
                callback, keyval->key, code);
}

int keyval_call_copy(const struct keyval *keyval, const void *object, void *value, void **copy,
                     int *wanted)
{
    void *handle = object_handle(object);

    *wanted = keyval->callbacks.copy == (any_callback *)MPI_DUP_FN;
    *copy = value;
    if (*wanted || keyval->callbacks.copy == (any_callback *)MPI_NULL_COPY_FN)
        return MPI_SUCCESS;

    unlock();
    int code = keyval->callbacks.adapter->copy(keyval, handle, value, copy, wanted);
    lock();
    return outcome(keyval, "copy", code);
}

int keyval_call_delete(const struct keyval *keyval, const void *object, void *value)
{
    void *handle = object_handle(object);

    if (!keyval->callbacks.delete)
        return MPI_SUCCESS;

    unlock();
    int code = keyval->callbacks.adapter->delete (keyval, handle, value);
    lock();
    return outcome(keyval, "delete", code);
}

#include "attribute/keyval.h"

#include "binding/classes.h"
#include "engine/lock.h"
#include "error/error.h"

#include <stdlib.h>

static struct handles keys;

int keyval_create(const struct object_class *class, any_function *copy, any_function *delete,
                  void *extra_state, int *key)
{
    struct keyval *keyval = malloc(sizeof *keyval);
    int handle = keyval ? handles_add(&keys, keyval) : 0;

    if (!handle) {
        free(keyval);
        return fail_no_memory();
    }

    *keyval = (struct keyval){
        handle,
        .references = 1,
        .class = class,
        .adapters = &c_adapters,
        .copy = {copy, extra_state, false},
        .delete = {delete, extra_state, false},
    };
    *key = handle;
    return MPI_SUCCESS;
}

struct keyval *keyval_numbered(int key)
{
    return handles_find(&keys, (uintptr_t)key);
}

static bool is_predefined(int key)
{
    return (key >= MPI_TAG_UB && key <= MPI_UNIVERSE_SIZE) ||
           (key >= MPI_WIN_BASE && key <= MPI_WIN_MODEL);
}

int keyval_find(const struct object_class *class, int key, struct keyval **keyval)
{
    *keyval = keyval_numbered(key);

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
    native_handle handle = (native_handle)object_handle(object);

    *wanted = keyval->copy.function == (any_function *)MPI_DUP_FN;
    *copy = value;
    if (*wanted || keyval->copy.function == (any_function *)MPI_NULL_COPY_FN)
        return MPI_SUCCESS;

    unlock();
    int code = keyval->adapters->copy_attribute(keyval->copy, number_of_class(keyval->class),
                                                handle, keyval->key, value, copy, wanted);
    lock();
    return outcome(keyval, "copy", code);
}

int keyval_call_delete(const struct keyval *keyval, const void *object, void *value)
{
    native_handle handle = (native_handle)object_handle(object);

    if (!keyval->delete.function)
        return MPI_SUCCESS;

    unlock();
    int code = keyval->adapters->delete_attribute(keyval->delete, number_of_class(keyval->class),
                                                  handle, keyval->key, value);
    lock();
    return outcome(keyval, "delete", code);
}

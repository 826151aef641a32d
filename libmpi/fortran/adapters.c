/* Calls callbacks that are written in Fortran, which take everything by address. */
#include "fortran/arguments.h"

typedef void user_function(void *in, void *inout, void *count, int *type);
typedef void error_function(int *handle, int *code);
typedef void copy_function(int *handle, int *key, void *extra_state, void *value, void *copy,
                           int *wanted, int *ierror);
typedef void delete_function(int *handle, int *key, void *value, void *extra_state, int *ierror);
typedef void query_function(void *extra_state, MPI_Status *status, int *ierror);
typedef void free_function(void *extra_state, int *ierror);
typedef void cancel_function(void *extra_state, int *is_complete, int *ierror);
typedef void conversion_function(void *memory, int *type, void *count, void *stored,
                                 MPI_Offset *position, void *extra_state, int *ierror);
typedef void extent_function(int *type, MPI_Aint *extent, void *extra_state, int *ierror);

static int integer_of(enum handle_class of, native_handle handle)
{
    return handle_c2f(of, export_handle(of, handle));
}

static void combine(struct user_callback callback, void *in, void *inout, int64_t count,
                    native_handle type)
{
    int narrow = (int)count;
    int datatype = integer_of(CLASS_DATATYPE, type);

    ((user_function *)callback.function)(in, inout, callback.is_large ? (void *)&count : &narrow,
                                         &datatype);
}

static void handle_error(any_function *function, enum handle_class of, native_handle handle,
                         int code)
{
    ((error_function *)function)(&(int){integer_of(of, handle)}, &(int){export_error(code)});
}

static int call_copy(any_function *function, enum handle_class of, native_handle handle, int key,
                     void *extra_state, void *value, void *copy, int *wanted)
{
    int code = MPI_SUCCESS;

    ((copy_function *)function)(&(int){integer_of(of, handle)}, &key, extra_state, value, copy,
                                wanted, &code);
    return import_error(code);
}

static int call_delete(any_function *function, enum handle_class of, native_handle handle, int key,
                       void *value, void *extra_state)
{
    int code = MPI_SUCCESS;

    ((delete_function *)function)(&(int){integer_of(of, handle)}, &key, value, extra_state, &code);
    return import_error(code);
}

/* A pointer holds the bits of an MPI_ADDRESS_KIND integer. */
static int copy_attribute(struct user_callback callback, enum handle_class of, native_handle handle,
                          int key, void *value, void **copy, int *wanted)
{
    return call_copy(callback.function, of, handle, key, &callback.extra_state, &value, copy,
                     wanted);
}

static int delete_attribute(struct user_callback callback, enum handle_class of,
                            native_handle handle, int key, void *value)
{
    return call_delete(callback.function, of, handle, key, &value, &callback.extra_state);
}

static int narrowed(const void *number)
{
    return (int)(intptr_t)number;
}

static int copy_old_attribute(struct user_callback callback, enum handle_class of,
                              native_handle handle, int key, void *value, void **copy, int *wanted)
{
    int result = 0;
    int code = call_copy(callback.function, of, handle, key, &(int){narrowed(callback.extra_state)},
                         &(int){narrowed(value)}, &result, wanted);

    *copy = (void *)(intptr_t)result;
    return code;
}

static int delete_old_attribute(struct user_callback callback, enum handle_class of,
                                native_handle handle, int key, void *value)
{
    return call_delete(callback.function, of, handle, key, &(int){narrowed(value)},
                       &(int){narrowed(callback.extra_state)});
}

/* A generalized request's extra state is the address of the user's variable. */
static int query_request(struct user_callback callback, struct native_status *native)
{
    MPI_Status status = {0};
    int code = MPI_SUCCESS;

    export_status(&status, native);
    ((query_function *)callback.function)(callback.extra_state, &status, &code);
    import_status(native, &status);
    return import_error(code);
}

static int free_request(struct user_callback callback)
{
    int code = MPI_SUCCESS;

    ((free_function *)callback.function)(callback.extra_state, &code);
    return import_error(code);
}

static int cancel_request(struct user_callback callback, bool is_complete)
{
    int code = MPI_SUCCESS;

    ((cancel_function *)callback.function)(callback.extra_state, &(int){is_complete}, &code);
    return import_error(code);
}

static int convert(struct user_callback callback, void *memory, native_handle type, int64_t count,
                   void *stored, int64_t position)
{
    int narrow = (int)count;
    int code = MPI_SUCCESS;

    ((conversion_function *)callback.function)(memory, &(int){integer_of(CLASS_DATATYPE, type)},
                                               callback.is_large ? (void *)&count : &narrow, stored,
                                               &position, &callback.extra_state, &code);
    return code;
}

static int stored_extent(struct user_callback callback, native_handle type, intptr_t *extent)
{
    int code = MPI_SUCCESS;

    ((extent_function *)callback.function)(&(int){integer_of(CLASS_DATATYPE, type)}, extent,
                                           &callback.extra_state, &code);
    return code;
}

const struct adapters fortran_adapters = {
    .combine = combine,
    .handle_error = handle_error,
    .attribute_width = sizeof(MPI_Aint),
    .copy_attribute = copy_attribute,
    .delete_attribute = delete_attribute,
    .query_request = query_request,
    .free_request = free_request,
    .cancel_request = cancel_request,
    .convert = convert,
    .stored_extent = stored_extent,
};

const struct adapters old_fortran_adapters = {
    .attribute_width = sizeof(int),
    .copy_attribute = copy_old_attribute,
    .delete_attribute = delete_old_attribute,
};

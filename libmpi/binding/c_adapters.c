/* Calls callbacks that are written in C. In every interface, the handles of all classes but files
 * are passed alike, so the types for communicators serve them all. */
#include "binding/binding.h"

static MPI_Datatype datatype_of_native(native_handle type)
{
    return (MPI_Datatype)export_handle(CLASS_DATATYPE, type);
}

static void combine(struct user_callback callback, void *in, void *inout, int64_t count,
                    native_handle type)
{
    MPI_Datatype datatype = datatype_of_native(type);

    if (callback.is_large)
        ((MPI_User_function_c *)callback.function)(in, inout, &count, &datatype);
    else
        ((MPI_User_function *)callback.function)(in, inout, &(int){(int)count}, &datatype);
}

static void handle_error(any_function *function, enum handle_class of, native_handle native,
                         int code)
{
    intptr_t handle = export_handle(of, native);

    code = export_error(code);
    if (of == CLASS_FILE)
        ((MPI_File_errhandler_function *)function)(&(MPI_File){(MPI_File)handle}, &code);
    else
        ((MPI_Comm_errhandler_function *)function)(&(MPI_Comm){(MPI_Comm)handle}, &code);
}

static int copy_attribute(struct user_callback callback, enum handle_class of, native_handle handle,
                          int key, void *value, void **copy, int *wanted)
{
    MPI_Copy_function *function = (MPI_Copy_function *)callback.function;

    return import_error(function((MPI_Comm)export_handle(of, handle), key, callback.extra_state,
                                 value, copy, wanted));
}

static int delete_attribute(struct user_callback callback, enum handle_class of,
                            native_handle handle, int key, void *value)
{
    MPI_Delete_function *function = (MPI_Delete_function *)callback.function;

    return import_error(
        function((MPI_Comm)export_handle(of, handle), key, value, callback.extra_state));
}

static int query_request(struct user_callback callback, struct native_status *native)
{
    MPI_Status status = {0};

    export_status(&status, native);
    int code = ((MPI_Grequest_query_function *)callback.function)(callback.extra_state, &status);
    import_status(native, &status);
    return import_error(code);
}

static int free_request(struct user_callback callback)
{
    return import_error(((MPI_Grequest_free_function *)callback.function)(callback.extra_state));
}

static int cancel_request(struct user_callback callback, bool is_complete)
{
    MPI_Grequest_cancel_function *function = (MPI_Grequest_cancel_function *)callback.function;

    return import_error(function(callback.extra_state, is_complete));
}

static int convert(struct user_callback callback, void *memory, native_handle type, int64_t count,
                   void *stored, int64_t position)
{
    if (callback.is_large)
        return ((MPI_Datarep_conversion_function_c *)callback.function)(
            memory, datatype_of_native(type), count, stored, position, callback.extra_state);
    return ((MPI_Datarep_conversion_function *)callback.function)(
        memory, datatype_of_native(type), (int)count, stored, position, callback.extra_state);
}

static int stored_extent(struct user_callback callback, native_handle type, intptr_t *extent)
{
    MPI_Datarep_extent_function *function = (MPI_Datarep_extent_function *)callback.function;

    return function(datatype_of_native(type), extent, callback.extra_state);
}

const struct adapters c_adapters = {
    .combine = combine,
    .handle_error = handle_error,
    .copy_attribute = copy_attribute,
    .delete_attribute = delete_attribute,
    .query_request = query_request,
    .free_request = free_request,
    .cancel_request = cancel_request,
    .convert = convert,
    .stored_extent = stored_extent,
};

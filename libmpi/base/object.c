#include "base/object.h"

#include "environment/world.h"
#include "error/error.h"

int describe_bad_handle(const char *name, const struct object_class *class, const void *handle)
{
    uintptr_t number = (uintptr_t)handle;
    bool is_of_world = handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF;

    if (handle == class->null_handle)
        return fail(class->error, "%s is %s", name, class->null_name);
    if (is_of_world && class->error == MPI_ERR_COMM)
        return fail(class->error, "%s is %s, but %s", name,
                    handle == MPI_COMM_WORLD ? "MPI_COMM_WORLD" : "MPI_COMM_SELF", world_absence());
    if (number - FIRST_HANDLE < class->handles.used)
        return fail(class->error, "%s is %#jx, a %s that has been freed", name, (uintmax_t)number,
                    class->noun);
    return fail(class->error, "%s is %#jx, which is not the handle of any %s", name,
                (uintmax_t)number, class->noun);
}

int object_publish(void *any)
{
    struct object *object = any;

    if (object_is_predefined(object))
        return MPI_SUCCESS;

    if (!object->handle)
        object->handle = handles_add(&object->class->handles, object);
    if (!object->handle) {
        const char *noun = object->class->noun;

        object_release(object);
        return fail(MPI_ERR_NO_MEM, "there is no room for one more %s", noun);
    }

    object->published++;
    return MPI_SUCCESS;
}

void object_withdraw(void *any)
{
    struct object *object = any;

    if (!object || object_is_predefined(object))
        return;

    if (--object->published == 0) {
        handles_remove(&object->class->handles, object->handle);
        object->handle = 0;
    }
    object_release(object);
}

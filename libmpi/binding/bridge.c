#include "binding/bridge.h"

#include "attribute/attribute.h"
#include "attribute/keyval.h"
#include "binding/classes.h"
#include "datatype/cursor.h"
#include "dynamic/spawn.h"
#include "engine/lock.h"
#include "error/handler.h"
#include "io/representation.h"
#include "op/op.h"
#include "request/request.h"
#include "topology/topology.h"

#include <stdlib.h>

_Static_assert(sizeof(struct native_status) == sizeof(MPI_Status), "they are the same");

static void *object_of(enum handle_class of, native_handle handle)
{
    return object_find(class_numbered(of), (void *)handle);
}

static void adapt(enum handle_class of, native_handle handle, const struct adapters *adapters)
{
    lock();
    if (of == CLASS_OP)
        ((struct op *)object_of(of, handle))->adapters = adapters;
    else if (of == CLASS_ERRHANDLER)
        ((struct errhandler *)object_of(of, handle))->adapters = adapters;
    else
        generalized_adapt(request_find((MPI_Request)handle), adapters);
    unlock();
}

static void adapt_key(int key, const struct adapters *adapters)
{
    lock();
    keyval_numbered(key)->adapters = adapters;
    unlock();
}

static void adapt_representation(const char *name, const struct adapters *adapters)
{
    lock();
    representation_adapt(name, adapters);
    unlock();
}

static void mark_attribute(enum handle_class of, native_handle handle, int key, int width)
{
    lock();
    attribute_mark(object_of(of, handle), key, width);
    unlock();
}

static intptr_t number_of_attribute(enum handle_class of, native_handle handle, int key)
{
    lock();
    intptr_t number = attribute_number(object_of(of, handle), key);
    unlock();
    return number;
}

static bool exists(enum handle_class of, native_handle handle)
{
    lock();
    bool is_found = object_of(of, handle);
    unlock();
    return is_found;
}

static int count(native_handle handle, enum population whom)
{
    struct neighbours neighbours = {0};

    lock();
    struct comm *comm = object_of(CLASS_COMM, handle);
    int peers = comm ? comm->peers->size : 0;

    if (comm && whom != PEERS)
        topology_neighbours(comm, &neighbours);
    unlock();

    if (whom == PEERS)
        return peers;
    return whom == SOURCES ? neighbours.source_count : neighbours.destination_count;
}

static int rank(native_handle handle)
{
    lock();
    const struct comm *comm = object_of(CLASS_COMM, handle);
    int own = comm ? comm->rank : -1;
    unlock();
    return own;
}

/* Stores them only if there is a place. */
static size_t walk_runs(const struct datatype *type, size_t size, struct byte_run *runs)
{
    struct cursor cursor;
    size_t count = 0;

    if (type->contiguous) {
        if (runs)
            *runs = (struct byte_run){type->true_lower_bound, (intptr_t)size};
        return 1;
    }

    cursor_start(&cursor, type->program, 0, 0);
    for (; size > 0; count++) {
        struct segment run = cursor_next_run(&cursor, size);

        if (runs)
            runs[count] = (struct byte_run){(intptr_t)run.address, (intptr_t)run.size};
        size -= run.size;
    }
    return count;
}

static int runs_of(const struct datatype *type, int64_t elements, struct byte_run **runs,
                   size_t *run_count, native_handle *basic)
{
    int64_t size;

    if (!type || !type->committed)
        return MPI_ERR_TYPE;
    if (elements < 0 || __builtin_mul_overflow(elements, type->size, &size))
        return MPI_ERR_COUNT;

    *run_count = size ? walk_runs(type, (size_t)size, NULL) : 0;
    *runs = calloc(*run_count + 1, sizeof **runs);
    if (!*runs)
        return MPI_ERR_NO_MEM;
    if (size)
        walk_runs(type, (size_t)size, *runs);

    bool is_uniform = type->basic && type->basic->contiguous;
    *basic = (native_handle)(is_uniform ? object_handle(type->basic) : MPI_BYTE);
    return MPI_SUCCESS;
}

static int list_runs(native_handle type, int64_t elements, struct byte_run **runs,
                     size_t *run_count, native_handle *basic)
{
    lock();
    int code = runs_of(object_of(CLASS_DATATYPE, type), elements, runs, run_count, basic);
    unlock();
    return code;
}

static bool watch(native_handle request, struct request_watcher *watcher)
{
    lock();
    bool is_watched = request_watch(request_find((MPI_Request)request), watcher);
    unlock();
    return is_watched;
}

static int raise_failure(native_handle comm, const char *function, int error_class,
                         const char *text)
{
    lock();
    return error_raise_and_unlock(object_of(CLASS_COMM, comm), function,
                                  fail(error_class, "%s", text));
}

const struct bridge *keel_bridge(void)
{
    static const struct bridge bridge = {
        .adapt = adapt,
        .adapt_key = adapt_key,
        .adapt_representation = adapt_representation,
        .mark_attribute = mark_attribute,
        .attribute_number = number_of_attribute,
        .exists = exists,
        .count = count,
        .rank = rank,
        .take_failed_spawns = spawn_take_failures,
        .list_runs = list_runs,
        .watch = watch,
        .raise = raise_failure,
    };

    return &bridge;
}

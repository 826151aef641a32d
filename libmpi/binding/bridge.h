/* What libmpi_abi offers Keel's other bindings beyond the standard. This header goes with the mpi.h
 * of any binary interface: its handles, constants and statuses are Keel's own, the "native" ones.
 * Both sides are of the same build, so nothing here is a stable interface. */
#ifndef KEEL_BINDING_BRIDGE_H
#define KEEL_BINDING_BRIDGE_H

#include "base/compiler.h"
#include "base/handles.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum handle_class {
    CLASS_COMM,
    CLASS_DATATYPE,
    CLASS_ERRHANDLER,
    CLASS_FILE,
    CLASS_GROUP,
    CLASS_INFO,
    CLASS_MESSAGE,
    CLASS_OP,
    CLASS_REQUEST,
    CLASS_SESSION,
    CLASS_WIN,
    CLASS_COUNT
};

typedef intptr_t native_handle;

/* All predefined handles are smaller. */
#define PREDEFINED_LIMIT 1024

/* The standard ABI's MPI_DISTRIBUTE_DFLT_DARG is 19, which to the others is a block's size. */
#define NATIVE_BLOCK_OF_19 (INT_MIN + 19)

struct native_status {
    int source;
    int tag;
    int error;
    int hidden[5]; /* as request/status.h has it */
};

/* Any of the user's functions. Only its adapter knows the real type. */
typedef void any_function(void);

/* One of the user's callbacks, and what it was given with. */
struct user_callback {
    any_function *function;
    void *extra_state;
    bool is_large; /* its count is an MPI_Count */
};

/* These call the callbacks of one language and binary interface. Each runs without the lock. */
struct adapters {
    void (*combine)(struct user_callback callback, void *in, void *inout, int64_t count,
                    native_handle type);
    void (*handle_error)(any_function *function, enum handle_class of, native_handle handle,
                         int code);

    /* The size of the integer that an attribute is to these callbacks; 0 for a pointer. */
    int attribute_width;
    int (*copy_attribute)(struct user_callback callback, enum handle_class of, native_handle handle,
                          int key, void *value, void **copy, int *wanted);
    int (*delete_attribute)(struct user_callback callback, enum handle_class of,
                            native_handle handle, int key, void *value);

    int (*query_request)(struct user_callback callback, struct native_status *status);
    int (*free_request)(struct user_callback callback);
    int (*cancel_request)(struct user_callback callback, bool is_complete);

    int (*convert)(struct user_callback callback, void *memory, native_handle type, int64_t count,
                   void *stored, int64_t position);
    int (*stored_extent)(struct user_callback callback, native_handle type, intptr_t *extent);
};

/* Those of C, in the library that names them. Every callback starts out with libmpi_abi's. */
extern const struct adapters c_adapters;

enum population {
    PEERS,
    SOURCES,
    DESTINATIONS
};

/* Hears of a request's stages, under the lock. `finish` may come more than once for a `start`. */
struct request_watcher {
    void (*start)(struct request_watcher *watcher);
    void (*finish)(struct request_watcher *watcher);
    void (*dispose)(struct request_watcher *watcher);
};

/* Bytes of a buffer that lie together. */
struct byte_run {
    intptr_t offset;
    intptr_t size;
};

/* The caller does not hold the lock. Only `raise` calls an error handler. */
struct bridge {
    /* Give other adapters to what has just been made: an operation, an error handler or a
     * generalized request; a key; a representation. */
    void (*adapt)(enum handle_class of, native_handle handle, const struct adapters *adapters);
    void (*adapt_key)(int key, const struct adapters *adapters);
    void (*adapt_representation)(const char *name, const struct adapters *adapters);

    /* Says that an attribute which has just been set is a Fortran integer of this size. */
    void (*mark_attribute)(enum handle_class of, native_handle handle, int key, int width);

    /* A user's attribute as Fortran sees it; 0 if there is none. */
    intptr_t (*attribute_number)(enum handle_class of, native_handle handle, int key);

    bool (*exists)(enum handle_class of, native_handle handle);

    /* 0 and -1 for what is no communicator. */
    int (*count)(native_handle comm, enum population whom);
    int (*rank)(native_handle comm);

    /* How many error codes this thread's last spawn gave as MPI_ERR_SPAWN. Asking resets it. */
    int (*take_failed_spawns)(void);

    /* Where the data of `count` elements lie, in order, for the caller to free; and the one named
     * type that they consist of, or MPI_BYTE. Gives an error class. */
    int (*list_runs)(native_handle type, int64_t count, struct byte_run **runs, size_t *run_count,
                     native_handle *basic);

    /* The request is a collective's. False if memory has run out. */
    bool (*watch)(native_handle request, struct request_watcher *watcher);

    /* Raises a failure on the communicator, if it is one, and gives its class. */
    int (*raise)(native_handle comm, const char *function, int error_class, const char *text);
};

/* libmpi_abi exports this, and so does each library that stands in for another MPI's. */
EXPORTED const struct bridge *keel_bridge(void);

#endif

/* Reading and writing. A call (calls.c) becomes an access (access.c), which the ranks carry out
 * together (aggregate.c) or each alone (transfer.c, sieve.c). */
#ifndef KEEL_IO_ACCESS_H
#define KEEL_IO_ACCESS_H

#include "io/file.h"
#include "io/representation.h"
#include "request/request.h"

/* Without a word on where, a call uses the individual pointer. */
enum form {
    READS = 1,
    WRITES = 2,
    AT_OFFSET = 4,
    AT_SHARED = 8,
    IN_ORDER = 16,
    TOGETHER = 32,
};

struct call {
    struct file *file;
    unsigned form;
    const void *buffer;
    MPI_Count count;
    struct datatype *type;
    MPI_Offset offset;
};

/* An outcome's error that is no errno value. */
#define CONVERSION_FAILED (-1)

struct file_access {
    struct file *file;
    bool writes;
    struct elements memory;
    struct datatype *stored_type; /* the memory's own, if nothing is converted */

    /* In the view. */
    size_t position;
    size_t size;
};

/* What each rank tells the others of a collective access. */
struct intent {
    struct range range;
    uint64_t size;
    uint64_t runs;
    uint64_t buffer_size; /* 0 if this rank cannot or will not aggregate */
    int64_t aggregators;
    int64_t insists;
};

/* access.c */
int access_now(const struct call *call, MPI_Status *status);
int access_with_request(const struct call *call, struct request **request);
int access_begin(const struct call *call);
int access_end(const struct call *call, MPI_Status *status);

/* The outcomes of these two count bytes in memory. They release the lock meanwhile. */
struct outcome transfer_alone(const struct file_access *access);
int transfer_together(const struct file_access *access, struct outcome *outcome);

/* sieve.c */

/* Moves bytes of the view. The caller does not hold the library's lock, and in atomic mode it holds
 * the file's. */
struct outcome move_view_bytes(struct file *file, bool writes, size_t position, char *bytes,
                               size_t size);

struct permit {
    struct range range;
    bool locks;
    bool sieves;
    int error;
};

/* These bracket every write, even if the permit has an error, with whatever lock it needs. */
struct permit write_begin(struct file *file, struct range range, bool would_sieve);
void write_end(struct file *file, struct permit permit);

#endif

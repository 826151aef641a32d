/* System calls on an open file. Any thread may make them, and should not hold the library's lock.
 * Errors are errno values.
 *
 * Sieving writes back bytes that are other writers', so it needs all of those to lock. A writer
 * that would rather not takes a lease instead, once, and nobody sieves while any lease is held. */
#ifndef KEEL_IO_DISK_H
#define KEEL_IO_DISK_H

#include <mpi.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* No access reaches this far. The bytes beyond serve as names of locks. */
#define DISK_LIMIT (INT64_MAX - 2)

/* A system call costs about as much as moving this many bytes. */
#define CALL_COST 4096

struct disk {
    int descriptor;
    bool is_readable;
    bool wants_lease; /* no rank of this file would sieve */
    atomic_bool has_lease;
    pthread_mutex_t guard; /* a descriptor's locks do not keep its own threads apart */
};

/* How far a read or write got. A read that is short without an error has met the end. */
struct outcome {
    size_t moved;
    int error;
};

struct range {
    MPI_Offset start;
    MPI_Offset end;
};

static inline size_t range_size(struct range range)
{
    return (size_t)(range.end - range.start);
}

/* Whether moving a whole range costs less than a call for each of the runs in it. */
static inline bool worth_sieving(struct range range, size_t runs)
{
    return runs > 2 && range_size(range) / CALL_COST < runs;
}

struct outcome disk_move(const struct disk *disk, bool writes, MPI_Offset offset, char *bytes,
                         size_t size);

/* Reads a range that will be written back. What lies beyond the end is zeros. */
int disk_fetch(const struct disk *disk, struct range range, char *bytes);

int disk_size(const struct disk *disk, MPI_Offset *size);
int disk_sync(struct disk *disk);

/* Waits for the range. Call disk_unlock whatever this gives. */
int disk_lock(struct disk *disk, struct range range, bool is_exclusive);
void disk_unlock(struct disk *disk, struct range range);

/* Whether an error of disk_lock means that the file system has no locks. */
bool lacks_locks(int error);

/* Whether the holder of an exclusive lock may write back what it has read there. */
bool disk_may_sieve(const struct disk *disk);

/* Whether writes need no lock. It takes a lease, if that is wanted and can be had. */
bool disk_is_leased(struct disk *disk);
void disk_end_lease(struct disk *disk);

/* Gives MPI_SUCCESS for 0. Otherwise it describes "cannot ACTION NAME", and gives the class. */
int check_errno(int error, const char *action, const char *name);

#endif

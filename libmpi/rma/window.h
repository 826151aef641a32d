/* Windows. An operation on a target whose memory this process can map is loads and stores
 * (local.c). Any other becomes orders (remote.c), which the target's engine carries out
 * (service.c). */
#ifndef KEEL_RMA_WINDOW_H
#define KEEL_RMA_WINDOW_H

#include "comm/comm.h"
#include "datatype/datatype.h"
#include "error/error.h"

#include <stdatomic.h>

/* Each rank's, in the node's shared memory if that is in use. */
struct control {
    _Atomic uint32_t lock; /* see passive.c */
    _Alignas(KEEL_CACHE_LINE) atomic_bool is_accumulating;
};

/* What each rank tells the others as the window is made. */
struct exposure {
    MPI_Aint size;
    MPI_Aint disp_unit;
    uint64_t control; /* in the arena, or 0 */
    uint64_t segment;
    uint64_t segment_size;
    uint64_t offset; /* in the segment */
    int64_t error;
};

enum hold {
    HOLDS_NOTHING,
    HOLDS_SHARED,
    HOLDS_EXCLUSIVE,
    HOLDS_UNCHECKED, /* MPI_MODE_NOCHECK */
};

/* One rank of the window, as this one sees it. */
struct target {
    char *base; /* where this process has its memory, if it is mapped */
    bool is_mapped;
    bool is_accessible;  /* in a lock's or MPI_Win_start's epoch */
    bool is_unconfirmed; /* it may not have carried out all orders yet */
    enum hold hold;
    struct control *control; /* NULL if that is out of reach */
    void *mapping;           /* its whole segment */

    size_t pending; /* sends and receives for it */
    bool is_busy;   /* in the window's list */
    SLIST_ENTRY(target) busy_entry;

    int posts; /* exposure epochs that it has opened for this rank, and this rank has not used */
    int fault; /* of its orders to this rank, until it asks */
};

struct lock_request {
    int origin;
    bool is_exclusive;
    STAILQ_ENTRY(lock_request) entry;
};

enum epoch {
    NO_EPOCH,
    AFTER_FENCE, /* which opens an epoch if an operation follows */
    FENCE_EPOCH,
    START_EPOCH,
    LOCK_EPOCH,
    LOCK_ALL_EPOCH,
};

struct win {
    struct object object;
    struct comm *comm; /* its own */
    int size;
    enum epoch epoch;
    struct target *targets;
    struct exposure *exposures;

    char *base;
    int flavor;
    int model;
    int disp_unit; /* as the attribute has it */
    struct exposure own;
    void *allocation; /* what it must give to mpi_free_mem */
    void *regions;    /* attached to a dynamic window: a tree */

    SLIST_HEAD(, target) busy;
    size_t pending;
    size_t pending_bytes;
    size_t serving; /* sends and receives for other ranks' orders */
    int fault;

    unsigned passive_calls;
    int locks_held;
    bool locks_all_unchecked;
    STAILQ_HEAD(, lock_request) lock_requests;

    struct group *started; /* MPI_Win_start's group */
    bool is_posted;
    int origins_expected;
    int origins_complete;

    struct index_entry entry; /* by context */
    struct info *hints;
    char name[MPI_MAX_OBJECT_NAME];
};

extern struct object_class win_class;

/* create.c */
struct win *window_with_context(uint64_t context);

/* Maps a target that can be, and has not been tried yet. */
COLD void window_map(struct win *win, int rank);

static inline bool window_can_map(const struct win *win, int rank)
{
    return win->exposures[rank].segment && win->targets[rank].control;
}

/* regions.c */
bool window_has_region(const struct win *win, uintptr_t start, uintptr_t end);
void window_forget_regions(struct win *win);

/* inquiry.c */
int window_default_hints(struct win *win, const struct info *given);
COLD int fail_target_rank(const char *name, const struct win *win, int rank);

static inline bool window_has_rank(const struct win *win, int rank)
{
    return (unsigned)rank < (unsigned)win->size;
}

/* passive.c */

/* Makes a target accessible in an epoch that has put that off, or says that there is no epoch. */
COLD int window_open_access(struct win *win, int rank);

/* The owner's side of its lock. */
void lock_requested(struct win *win, int origin, bool is_exclusive);
void lock_released(struct win *win, enum hold hold);

int check_assertion(int assertion, int allowed);
int check_no_epoch(const struct win *win);

#endif

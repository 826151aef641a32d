/* A team's shared memory, and the queue of the calls that use it.
 *
 * It is a segment, which rank 0 creates, and on which the ranks agree as part of the first such
 * call. The last rank to let go of it destroys it. */
#ifndef KEEL_COLL_SHARE_H
#define KEEL_COLL_SHARE_H

#include "coll/call.h"

struct share {
    struct keel_share seen;
    STAILQ_HEAD(, call) queue;
    int references;
    int members;

    size_t size;
    uint64_t segment;      /* 0 if it has none */
    struct header *header; /* NULL unless this process has the memory */
    bool is_agreed;        /* all ranks have it */
};

static inline struct share *share_of(const struct call *call)
{
    return container_of(call->seen.team->share, struct share, seen);
}

/* As the members of struct keel_collective_host. */
void share_open(struct keel_call *call, const void *owner, size_t common_size, size_t own_size);
void share_hold(struct keel_share *seen);
void share_drop(struct keel_share *seen);

/* For the call whose turn it is, once its schedule has run. False if there is no memory to share.
 */
COLD bool share_attach(struct keel_team *team);

COLD void share_leave_queue(struct call *call);

static inline void share_enqueue(struct call *call)
{
    STAILQ_INSERT_TAIL(&share_of(call)->queue, call, turn);
}

static inline bool share_is_turn_of(const struct call *call)
{
    return STAILQ_FIRST(&share_of(call)->queue) == call;
}

static inline void share_end_turn(struct call *call)
{
    struct share *share = share_of(call);

    STAILQ_REMOVE_HEAD(&share->queue, turn);
    if (unlikely(!STAILQ_EMPTY(&share->queue)))
        call_wake(STAILQ_FIRST(&share->queue));
}

#endif

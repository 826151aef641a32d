/* A collective as the user called it, in any of its three forms.
 *
 * A procedure opens one, describes its buffers and launches it. Describing may fail; later
 * descriptions then do nothing, and launching gives the error. */
#ifndef KEEL_COLL_COLLECTIVE_H
#define KEEL_COLL_COLLECTIVE_H

#include "api/arguments.h"
#include "coll/call.h"
#include "op/op.h"

/* A reference, in a list whose memory is the collective's. */
struct held {
    void *object;
    SLIST_ENTRY(held) link;
};

struct collective {
    struct run run;
    struct reduction reduction;
    struct comm *comm;

    /* For history.h. */
    const char *name;
    uint64_t number;
    LIST_ENTRY(collective) listing;

    /* If set, it plans the run in place of call_plan, to adapt the user's buffers. */
    void (*stage)(struct keel_call *call);

    /* What lasts through all the runs. The first bytes that it needs are its own. */
    struct scratch memory;
    SLIST_HEAD(, held) held;
    int error;
    unsigned bytes_used;
    void *pooled; /* itself, unless it is in the caller's room */
    _Alignas(max_align_t) char bytes[512];
};

static inline struct keel_call *call_of(struct collective *collective)
{
    return &collective->run.call.seen;
}

/* Gives a collective whose buffers are empty. A blocking one is in `room`. */
struct collective *collective_open(struct collective *room, enum keel_collective kind, int root,
                                   struct comm *comm, struct launch launch);

/* Notes the outcome of a check, which is not to be made after a failure. Says if it passed. */
static inline bool collective_check(struct collective *collective, int code)
{
    if (unlikely(code))
        collective->error = code;
    return !code;
}

/* Memory, or NULL after a failure, and a reference. Both last as long as the collective. */
void *collective_allocate(struct collective *collective, size_t size);
OUT_OF_LINE void collective_hold(struct collective *collective, void *object);

/* Runs the collective, or gives it to a request. Either way the caller is rid of it. */
int collective_launch(struct collective *collective, struct launch launch);

#endif

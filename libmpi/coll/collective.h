/* A collective as the user called it, in any of its three forms.
 *
 * A procedure declares one, opens it, describes its buffers and launches it. Describing may fail;
 * later descriptions then do nothing, and launching gives the error. */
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
    int error;

    /* If set, it plans the run in place of call_plan, to adapt the user's buffers. */
    void (*stage)(struct keel_call *call);

    /* What lasts through all the runs. */
    struct scratch memory;
    SLIST_HEAD(, held) held;
};

/* Gives the call to describe, whose buffers are empty. */
static inline struct keel_call *collective_open(struct collective *collective,
                                                enum keel_collective kind, int root,
                                                struct comm *comm)
{
    struct keel_call *call = &collective->run.call.seen;

    call->kind = kind;
    call->root = root;
    call->irregular = false;
    call->send = (struct keel_blocks){0};
    call->receive = (struct keel_blocks){0};

    collective->comm = comm;
    collective->error = MPI_SUCCESS;
    collective->stage = NULL;
    SLIST_INIT(&collective->memory);
    SLIST_INIT(&collective->held);
    return call;
}

/* Notes the outcome of a check, which is not to be made after a failure. Says if it passed. */
static inline bool collective_check(struct collective *collective, int code)
{
    if (unlikely(code))
        collective->error = code;
    return !code;
}

/* Memory, and a reference, that last as long as the collective. */
OUT_OF_LINE void *collective_allocate(struct collective *collective, size_t size);
OUT_OF_LINE void collective_hold(struct collective *collective, void *object);

/* Runs the collective, or moves it into a request. Either way the caller is rid of it. */
int collective_launch(struct collective *collective, struct launch launch);

#endif

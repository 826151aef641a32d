/* Sends and receives. The caller owns their memory, which stays put until they are done. */
#ifndef KEEL_ENGINE_OPERATION_H
#define KEEL_ENGINE_OPERATION_H

#include "datatype/datatype.h"
#include "engine/index.h"

#include <sys/queue.h>

struct completion {
    bool done;
    bool cancelled;

    /* A short cut for requests: it is done, its data was contiguous, and nothing went wrong. */
    bool flawless;

    /* Called when it becomes done, if set: perhaps within the call that starts it, within progress,
     * or on the helper thread. So it may free memory or wake a task, and nothing more. */
    void (*notify)(struct completion *completion);
};

static inline void complete(struct completion *completion)
{
    completion->done = true;
    if (completion->notify)
        completion->notify(completion);
}

/* The caller sets `completion.notify` and the members before the engine's. */
struct send {
    struct completion completion;
    struct peer *peer;
    struct envelope envelope;
    struct data data;
    bool synchronous; /* it is done only once it has been matched */
    bool urgent;      /* the caller waits next, so nothing is gained by holding it back */

    /* The engine's. */
    uint64_t sequence;
    struct outbound *outbound;
};

/* Likewise. */
struct receive {
    struct completion completion;
    struct envelope pattern; /* may hold MPI_ANY_SOURCE and MPI_ANY_TAG */
    struct data data;
    bool urgent; /* the caller waits for this one alone */

    /* The engine's. */
    enum {
        RECEIVE_QUEUED,
        RECEIVE_INDEXED,
        RECEIVE_MATCHED,
    } stage;
    uint64_t order;
    union {
        TAILQ_ENTRY(receive) queue;
        struct index_entry entry;
    };

    /* The results. If the message is longer than the data, the rest of it is dropped. */
    struct envelope envelope;
    size_t message_size;
};

#endif

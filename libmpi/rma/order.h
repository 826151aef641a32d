/* Orders: what an origin asks of a target's engine. All windows' orders go to one receive, which
 * takes them one at a time, and in each origin's order; answers come back in that order too. */
#ifndef KEEL_RMA_ORDER_H
#define KEEL_RMA_ORDER_H

#include "rma/access.h"

#define ORDER_ENVELOPE ((struct envelope){UINT64_MAX, 0, 0})

/* Tags in the window's own communicator. */
enum {
    TAG_ANSWER,
    TAG_BULK,
    TAG_LOCK
};

enum order_kind {
    ORDER_ACCESS,   /* spans follow, and then the operand */
    ORDER_BULK_PUT, /* one span follows; the data is a message of its own */
    ORDER_FLUSH,    /* the answer is an error class */
    ORDER_LOCK,     /* the argument says whether it is exclusive */
    ORDER_UNLOCK,   /* the argument is what was held */
    ORDER_POST,
    ORDER_COMPLETE,
};

struct order {
    uint64_t context;
    uint64_t size; /* of the elements that it touches, packed */
    int32_t origin;
    uint32_t span_count;
    uint16_t kind;
    uint16_t argument; /* for an access, its kind */
    uint16_t op;       /* predefined handles */
    uint16_t basic;
};

/* `count` runs of `size` bytes, from a distance into the window. */
struct span {
    MPI_Aint start;
    MPI_Aint stride;
    uint64_t size;
    uint64_t count;
};

/* A longer access is cut into orders of this much data, unless it is one run that is only moved. */
#define ORDER_DATA_LIMIT ((size_t)32 << 10)
#define SCATTERED_DATA_LIMIT ((size_t)8 << 10)
#define ORDER_LIMIT (sizeof(struct order) + SCATTERED_DATA_LIMIT * (sizeof(struct span) + 1))

/* Sends an order that has no data. It never waits, so the service may call it too. */
OUT_OF_LINE void send_order(struct win *win, int rank, enum order_kind kind, int argument);

/* Sends a copy of some bytes, likewise. */
void send_copy(struct win *win, int rank, struct envelope envelope, const void *bytes, size_t size);

static inline struct envelope envelope_in(const struct win *win, int source, int tag)
{
    return (struct envelope){win->comm->context + TRAFFIC_USER, source, tag};
}

/* The service runs from the first window on. False if memory has run out. */
bool service_start(void);

#endif

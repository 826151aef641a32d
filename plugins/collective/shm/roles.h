/* Who writes and who reads, in each kind of collective. The kind is an argument of its own, so that
 * it can be a constant. */
#ifndef KEEL_COLLECTIVE_SHM_ROLES_H
#define KEEL_COLLECTIVE_SHM_ROLES_H

#include "stream.h"

static inline bool is_from_root(enum keel_collective kind)
{
    return kind == KEEL_BCAST || kind == KEEL_SCATTER;
}

static inline bool is_to_root(enum keel_collective kind)
{
    return kind == KEEL_GATHER || kind == KEEL_REDUCE;
}

static inline bool is_scan(enum keel_collective kind)
{
    return kind == KEEL_SCAN || kind == KEEL_EXSCAN;
}

/* Whether a stream holds a block for each other rank, from the writer's next onwards and around. */
static inline bool is_personal(enum keel_collective kind)
{
    return kind == KEEL_SCATTER || kind == KEEL_ALLTOALL;
}

/* How many blocks of a personal stream come before the reader's. */
static inline size_t turn_of(struct view view, int writer, int reader)
{
    return (size_t)(reader - writer - 1 + (reader > writer ? 0 : view.size));
}

static inline bool writes(struct view view, enum keel_collective kind)
{
    if (is_from_root(kind))
        return view.rank == view.call->root;
    if (is_to_root(kind))
        return view.rank != view.call->root;
    return !is_scan(kind) || view.rank < view.size - 1;
}

static inline int readers(struct view view, enum keel_collective kind)
{
    return is_to_root(kind) ? view.call->root : EVERYBODY;
}

/* The ranks whose data this one gets, perhaps itself among them. */
struct range {
    int first;
    int end;
};

static inline struct range sources_of(struct view view, enum keel_collective kind)
{
    if (is_from_root(kind))
        return (struct range){view.call->root, view.call->root + 1};
    if (is_scan(kind))
        return (struct range){0, view.rank + (kind == KEEL_SCAN)};
    return (struct range){0, is_to_root(kind) && view.rank != view.call->root ? 0 : view.size};
}

/* The part of a move that stays within this rank, if any does. */
static inline bool find_own_block(struct view view, enum keel_collective kind, struct keel_data *to,
                                  struct keel_data *from)
{
    const struct keel_call *call = view.call;
    bool is_rooted = is_from_root(kind) || is_to_root(kind);

    if (kind == KEEL_BCAST || (is_rooted && view.rank != call->root))
        return false;

    *to = is_from_root(kind) ? call->receive.first : keel_block(&call->receive, view.rank);
    *from = is_personal(kind) ? keel_block(&call->send, view.rank) : call->send.first;
    return true;
}

#endif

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
    int turn = reader - writer - 1 + (reader > writer ? 0 : view.size);

    return (size_t)turn;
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

static inline struct keel_data outgoing_block(struct view view, enum keel_collective kind, int turn)
{
    int reader = view.rank + 1 + turn;

    if (!is_personal(kind))
        return view.call->send.first;
    return keel_block(&view.call->send, reader < view.size ? reader : reader - view.size);
}

static inline struct keel_data incoming_block(struct view view, enum keel_collective kind,
                                              int writer)
{
    return is_from_root(kind) ? view.call->receive.first : keel_block(&view.call->receive, writer);
}

/* An irregular personal stream begins with a directory: where each block begins, and the end. */
static inline bool has_directory(struct view view, enum keel_collective kind)
{
    return is_personal(kind) && view.call->irregular;
}

static inline size_t directory_size(struct view view)
{
    return (size_t)view.size * sizeof(uint64_t);
}

/* Gives the size of this rank's stream in a move, and fills the directory unless that is NULL. */
static inline size_t lay_out(struct view view, enum keel_collective kind, uint64_t *directory)
{
    size_t end = directory_size(view);

    if (!has_directory(view, kind))
        return view.call->send.first.size * (is_personal(kind) ? (size_t)view.size - 1 : 1);

    for (int turn = 0; turn < view.size; turn++) {
        if (turn > 0)
            end += outgoing_block(view, kind, turn - 1).size;
        if (directory)
            directory[turn] = end;
    }
    return end;
}

struct extent {
    size_t begin;
    size_t size;
};

/* This rank's part of a stream that has been found, which is probably of the expected size. */
static inline struct extent incoming_part(struct view view, enum keel_collective kind, int writer,
                                          size_t expected)
{
    size_t size = slot_of(view, writer)->size;
    size_t blocks = (size_t)view.size - 1;
    size_t turn = turn_of(view, writer, view.rank);

    if (has_directory(view, kind)) {
        const uint64_t *directory = (const uint64_t *)stream_piece(view, writer, 0);

        return (struct extent){directory[turn], directory[turn + 1] - directory[turn]};
    }
    if (!is_personal(kind))
        return (struct extent){0, size};

    size = likely(size == expected * blocks) ? expected : size / blocks;
    return (struct extent){turn * size, size};
}

#endif

/* Where a datatype's bytes lie, as strided loops in their simplest form. Loops are values, and the
 * bodies that they point to never change, so a type shares those of the types inside it. */
#ifndef KEEL_DATATYPE_PROGRAM_H
#define KEEL_DATATYPE_PROGRAM_H

#include <mpi.h>

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

/* Each of `count` turns gives `size` packed bytes: those of the body, or else one run. */
struct loop {
    MPI_Aint start;
    MPI_Aint stride;
    const int32_t *places; /* if not NULL, each turn's distance from the start, and no stride */
    size_t count;
    size_t size;
    const struct body *body;
    size_t offset; /* the packed bytes of the earlier loops in the same body */
};

/* Loops that are not empty. Their starts count from the place of the enclosing turn. */
struct body {
    const struct loop *loops;
    size_t length;
    size_t runs; /* how many there are in all, or 0 if any of the loops has a body */
};

struct program {
    struct loop one;  /* one element; all zero if it has no bytes */
    struct loop many; /* an endless array of them */
    struct body whole;
};

/* Owns bodies and tables of places. All zero is empty. */
struct storage {
    SLIST_HEAD(, stored) blocks;
    bool exhausted; /* an allocation has failed, and loops made since then mean nothing */
};

/* Collects loops that follow each other in the packed bytes. Set the first two members. */
struct loop_list {
    struct storage *storage;
    size_t expected; /* how many will be added */
    struct loop *loops;
    size_t length;
    size_t capacity;
};

static inline struct loop loop_of_run(MPI_Aint start, size_t size)
{
    return (struct loop){.start = start, .count = 1, .size = size};
}

static inline MPI_Aint loop_distance(const struct loop *loop, size_t turn)
{
    return loop->places ? loop->places[turn] : (MPI_Aint)turn * loop->stride;
}

/* Whether a kernel can move whole turns of it. */
static inline bool loop_is_flat(const struct loop *loop)
{
    return !loop->body || loop->body->runs;
}

/* NULL on failure. */
void *storage_allocate(struct storage *storage, size_t size);
void storage_free(struct storage *storage);

/* These take no empty loops, and trust that sizes and distances do not overflow. */
struct loop loop_repeat(struct storage *storage, struct loop loop, size_t count, MPI_Aint stride);
void loop_list_add(struct loop_list *list, struct loop loop);

/* Gives one loop for all that were added, and frees the list. */
struct loop loop_list_finish(struct loop_list *list);

/* The program must not move afterwards. */
void program_init(struct program *program, struct loop one, MPI_Aint extent);

#endif

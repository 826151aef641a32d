/* A one-sided operation whose arguments have been checked. */
#ifndef KEEL_RMA_ACCESS_H
#define KEEL_RMA_ACCESS_H

#include "op/op.h"
#include "request/request.h"
#include "rma/window.h"

enum access_kind {
    ACCESS_PUT,
    ACCESS_GET,
    ACCESS_ACCUMULATE,
    ACCESS_FETCH, /* accumulate, and give the old value */
    ACCESS_SWAP,  /* the operand is the new value, and then the one to compare with */
};

/* What an operation does to the target's elements. */
struct effect {
    enum access_kind kind;
    bool reads_only; /* MPI_NO_OP, which has no operand */
    struct keel_reduction reduction;
};

struct access {
    struct win *win;
    int rank;
    struct effect effect;
    struct op *op;
    struct datatype *basic;

    struct data target; /* its base is a distance from the window's */
    struct data operand;
    struct data result;
    struct request *request; /* of a request form; its state counts what is unfinished */
};

/* local.c */
void access_locally(const struct access *access, const struct target *target);

/* Accumulates are atomic because they hold the target's flag, briefly. */
void begin_accumulating(struct control *control);
void end_accumulating(struct control *control);

/* Applies an accumulate, a fetch or a swap to packed elements. `old` may be NULL. */
void apply_effect(const struct effect *effect, char *elements, const char *operand, char *old,
                  size_t size);

/* Does that while it holds the flag, which is for at most this much, so that others get a turn. */
#define LONGEST_HOLD ((size_t)64 << 10)
void apply_atomically(struct control *control, const struct effect *effect, char *elements,
                      const char *operand, char *old, size_t size);

/* remote.c */
OUT_OF_LINE int access_remotely(const struct access *access);

/* Wait until operations on one target, or on all, are over at the origin, or at the target too.
 * They give the error of any that has failed there. */
enum completeness {
    AT_ORIGIN,
    AT_TARGET
};
OUT_OF_LINE int finish_accesses(struct win *win, int rank, enum completeness completeness);
int finish_all_accesses(struct win *win, enum completeness completeness);

#endif

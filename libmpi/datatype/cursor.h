/* A position in the packed bytes of an endless array of a datatype, which can be moved on piece by
 * piece. It owns nothing, and is valid as long as the type is. */
#ifndef KEEL_DATATYPE_CURSOR_H
#define KEEL_DATATYPE_CURSOR_H

#include "datatype/program.h"

/* Only the innermost frames are kept. A cursor that has used them up seeks again. */
#define CURSOR_FRAMES 32

struct cursor_frame {
    const struct loop *loop;
    const struct loop *end;
    size_t turn;
    uintptr_t origin; /* from which the loops' starts count */
};

struct cursor {
    const struct program *program;
    uintptr_t base;
    size_t offset;
    size_t within; /* the bytes of the innermost frame's turn that lie behind */
    size_t depth;
    size_t oldest; /* the depth of the outermost frame that is kept */
    struct cursor_frame frames[CURSOR_FRAMES];
};

/* Whole turns of a flat loop that starts at `address`, or without a loop, a run there. */
struct segment {
    uintptr_t address;
    size_t size;
    const struct loop *loop;
    size_t first;
    size_t count;
};

/* The program is not empty. `base` is the array's address, or its place in a window or file. */
void cursor_start(struct cursor *cursor, const struct program *program, uintptr_t base,
                  size_t offset);

/* Passes over at least one and at most `limit` bytes, and says where they lie. */
struct segment cursor_next(struct cursor *cursor, size_t limit);

/* Likewise, but always gives a run. */
struct segment cursor_next_run(struct cursor *cursor, size_t limit);

/* Move the next bytes out of, or into, the array. */
void cursor_pack(struct cursor *cursor, void *to, size_t size);
void cursor_unpack(struct cursor *cursor, const void *from, size_t size);

#endif

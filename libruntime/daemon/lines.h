/* Cuts a rank's output into whole lines, and judges how long an unfinished one should wait. */
#ifndef RUNTIME_DAEMON_LINES_H
#define RUNTIME_DAEMON_LINES_H

#include "common/wire.h"

enum {
    STDIO_BLOCK = 4096,
    LINE_LIMIT = 1 << 20, /* a longer line goes in pieces */

    PROMPT_MILLISECONDS = 50,
    DOUBT_MILLISECONDS = 1000,
    WAIT_FOR_THE_REST = -1,
};

/* Zero it to begin. */
struct lines {
    struct buffer held;
    int patience; /* for the unfinished line: one of the three values above */
};

/* Adds all that one read gave. Returns how much at the front of `held` should be taken off now. */
size_t add_to_lines(struct lines *lines, const char *data, size_t size);

#endif

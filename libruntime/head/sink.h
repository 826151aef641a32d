/* A file that mpiexec writes to. A slow reader holds up the output, but never mpiexec. */
#ifndef RUNTIME_HEAD_SINK_H
#define RUNTIME_HEAD_SINK_H

#include "common/wire.h"

struct sink {
    const char *name;
    int descriptor;
    bool is_regular;
    bool has_failed; /* all that follows is dropped */
    struct buffer pending;
    struct event *writable;
    int unfinished_by; /* whose line lacks its end, in the writer's own numbering, or 0 */
};

struct sink_listener {
    void (*on_written)(void);
    void (*on_failure)(const char *name, int cause);
};

/* Call this once the event loop is open. Until then, writing waits for the reader. */
void listen_to_sinks(const struct sink_listener *listener);

/* For descriptor 1 or 2. When they are the same file, so is the sink. */
struct sink *standard_sink(int descriptor);

/* The same sink for the same path. The first call makes the file and its folders, or empties it. */
struct sink *file_sink(const char *path);

/* Writes what has been added to `pending`, or sees to it that it will be. */
void flush_sink(struct sink *sink);

/* The bytes that wait for slow readers, over all sinks. */
size_t unwritten_bytes(void);

#endif

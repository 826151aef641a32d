/* Shows the ranks' output, and mpiexec's own messages. */
#ifndef RUNTIME_HEAD_DISPLAY_H
#define RUNTIME_HEAD_DISPLAY_H

#include <stdbool.h>
#include <stddef.h>

/* In the patterns, %r is the rank, %h its host, %s "stdout" or "stderr", and %% a percent sign. */
struct display {
    const char *tag; /* the pattern that begins each line, or NULL */
    bool has_timestamps;
    const char *files[2]; /* the patterns of the files for stdout and stderr, or NULL */
    bool files_are_copies;
};

/* `stream` is 1 or 2. */
void show_output(const struct display *display, int rank, const char *host, int stream,
                 const char *data, size_t size);

/* Writes one line to stderr, as "SPEAKER: TEXT". */
__attribute__((format(printf, 2, 3))) void say(const char *speaker, const char *format, ...);

/* Says a text, unless it has been said. */
void show_notice(const char *text);

#endif

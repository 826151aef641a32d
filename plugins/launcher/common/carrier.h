/* Runs a program, such as ssh, whose stdin and stdout carry the stream to another host. */
#ifndef LAUNCHER_CARRIER_H
#define LAUNCHER_CARRIER_H

#include <keel/launcher.h>

enum {
    WORD_LIMIT = 255
};

/* A command line that owns its words. Zero it to begin. */
struct command {
    char *words[WORD_LIMIT + 1];
    int count;
    const char *fault; /* why a word is missing, or NULL */
};

__attribute__((format(printf, 2, 3))) void add_word(struct command *command, const char *format,
                                                    ...);

/* Adds the words of a text. Quotes keep spaces in a word, and nothing else is special. */
void add_words_of(struct command *command, const char *text);

/* Adds one word, from which a shell gets back exactly the given ones. */
void add_for_shell(struct command *command, const char *const *words);

/* Starts the command, and frees its words. */
bool start_carrier(struct command *command, struct keel_stream *stream, struct keel_error *error);

#endif

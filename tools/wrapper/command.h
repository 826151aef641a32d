/* A command line under construction. A failed allocation ends the program with a message. */
#ifndef WRAPPER_COMMAND_H
#define WRAPPER_COMMAND_H

#include <stddef.h>

/* Begins zeroed. Its words, once it has any, end with NULL. */
struct command {
    char **words;
    size_t count;
    size_t room;
};

/* Adds the one word that an option and its value make together. */
void add_option(struct command *command, const char *option, const char *value);
void add_word(struct command *command, const char *word);

/* Adds each of the words that blanks separate, after the option. */
void add_each(struct command *command, const char *option, const char *words);

/* Prints it as one line, quoted so that a shell, CMake and Meson all read the same words. */
void print_command(const struct command *command);

void free_command(struct command *command);

#endif

/* Names and lists of words, as users type them. */
#ifndef CORE_WORDS_H
#define CORE_WORDS_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* Room for any name of a plugin, a setting or a variable. */
#define NAME_SIZE 160

/* Names are alike whatever their case, and whichever of . _ - joins their parts. */
bool same_name(const char *one, const char *other);

/* What follows the leading parts `prefix` in a name, or NULL if it does not begin with them. */
const char *after_prefix(const char *name, const char *prefix);

/* A character of a name as an environment variable spells it. No locale changes that. */
char fold(char character);

/* Takes the next word from a list whose words commas or blanks separate. False at its end. */
bool next_word(const char **list, char word[NAME_SIZE]);

/* The place of a word in such a list, or -1. */
int find_word(const char *list, const char *word);

/* The word of such a list that a misspelt one was meant to be. False if none is near. */
bool nearest_word(const char *list, const char *word, char nearest[NAME_SIZE]);

/* Adds a word to such a list, as far as it has room. */
void append_word(char *list, size_t size, const char *word);

/* The end of a message that rejects a word: what it may have meant, and what it can be. */
struct advice {
    char text[640];
};
struct advice advise(const char *word, const char *choices);

#endif

#include "words.h"

#include <keel/core/suggest.h>

#include <stdio.h>
#include <string.h>

static const char separators[] = ", \t";

char fold(char character)
{
    if (character >= 'a' && character <= 'z')
        return (char)(character - 'a' + 'A');
    if (character == '.' || character == '-')
        return '_';
    return character;
}

/* Every rank compares thousands of names as it starts, so the common cases go first. */
static inline bool same_character(char one, char other)
{
    if (one == other)
        return true;
    return (one < 'a' || other < 'a') && fold(one) == fold(other);
}

static inline size_t common_length(const char *one, const char *other)
{
    size_t length = 0;

    while (one[length] && same_character(one[length], other[length]))
        length++;
    return length;
}

bool same_name(const char *one, const char *other)
{
    size_t length = common_length(one, other);

    return !one[length] && !other[length];
}

const char *after_prefix(const char *name, const char *prefix)
{
    size_t length = common_length(name, prefix);

    return !prefix[length] && fold(name[length]) == '_' ? name + length + 1 : NULL;
}

bool next_word(const char **list, char word[NAME_SIZE])
{
    const char *start = *list + strspn(*list, separators);
    size_t length = strcspn(start, separators);
    size_t kept = length < NAME_SIZE ? length : NAME_SIZE - 1;

    memcpy(word, start, kept);
    word[kept] = '\0';
    *list = start + length;
    return length > 0;
}

int find_word(const char *list, const char *word)
{
    char listed[NAME_SIZE];

    for (int place = 0; next_word(&list, listed); place++)
        if (same_name(listed, word))
            return place;
    return -1;
}

bool nearest_word(const char *list, const char *word, char nearest[NAME_SIZE])
{
    struct keel_suggestion suggestion = {.word = word};
    char listed[NAME_SIZE];

    while (next_word(&list, listed)) {
        keel_suggest(&suggestion, listed);
        if (suggestion.best == listed) {
            memcpy(nearest, listed, strlen(listed) + 1);
            suggestion.best = nearest;
        }
    }
    return suggestion.best != NULL;
}

void append_word(char *list, size_t size, const char *word)
{
    size_t used = strlen(list);

    snprintf(list + used, size - used, "%s%s", used ? ", " : "", word);
}

struct advice advise(const char *word, const char *choices)
{
    struct advice advice;
    char nearest[NAME_SIZE];

    if (nearest_word(choices, word, nearest))
        snprintf(advice.text, sizeof advice.text, "did you mean \"%s\"? The choices are: %s",
                 nearest, choices);
    else
        snprintf(advice.text, sizeof advice.text, "the choices are: %s",
                 *choices ? choices : "(none)");
    return advice;
}

#include <keel/core/suggest.h>

#include "words.h"

#include <string.h>

/* Whether at most `edits` insertions, deletions, changes and swaps make two words alike. */
static bool within(const char *one, const char *other, unsigned edits)
{
    while (*one && fold(*one) == fold(*other)) {
        one++;
        other++;
    }

    if (!*one || !*other)
        return strnlen(*one ? one : other, edits + 1) <= edits;
    if (edits == 0)
        return false;

    bool swapped = fold(one[0]) == fold(other[1]) && fold(one[1]) == fold(other[0]);

    return within(one + 1, other, edits - 1) || within(one, other + 1, edits - 1) ||
           within(one + 1, other + 1, edits - 1) ||
           (swapped && within(one + 2, other + 2, edits - 1));
}

void keel_suggest(struct keel_suggestion *suggestion, const char *choice)
{
    unsigned limit = strlen(choice) <= 5 ? 1 : 2;

    for (unsigned edits = 0; edits <= limit; edits++) {
        if (suggestion->best && edits >= suggestion->distance)
            return;

        if (within(suggestion->word, choice, edits)) {
            suggestion->best = choice;
            suggestion->distance = edits;
        }
    }
}

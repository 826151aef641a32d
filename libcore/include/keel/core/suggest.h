/* Finds what a misspelt word was meant to be. */
#ifndef KEEL_CORE_SUGGEST_H
#define KEEL_CORE_SUGGEST_H

/* Set `word`, zero the rest, and offer each choice. `best` stays NULL if none is near. */
struct keel_suggestion {
    const char *word;
    const char *best;
    unsigned distance;
};

void keel_suggest(struct keel_suggestion *suggestion, const char *choice);

#endif

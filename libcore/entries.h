/* An INI file, as the list of its KEY = VALUE lines. */
#ifndef CORE_ENTRIES_H
#define CORE_ENTRIES_H

#include <keel/plugin.h>

#include <sys/queue.h>

struct entry {
    STAILQ_ENTRY(entry) link;
    int line;
    const char *section;
    const char *key;
    const char *value; /* without its quotes or its comment */
    char storage[];
};

STAILQ_HEAD(entries, entry);

/* Fills a list, which the caller frees even after a failure. Errors name the file and the line. */
bool read_entries(const char *path, struct entries *entries, struct keel_error *error);
void free_entries(struct entries *entries);

/* Puts "PLACE: " or "PLACE:LINE: " before an error's text, and returns false. */
bool locate_error(struct keel_error *error, const char *place, int line);

#endif

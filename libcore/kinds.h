/* The kinds of plugin. */
#ifndef CORE_KINDS_H
#define CORE_KINDS_H

#include <stdbool.h>

struct kind {
    const char *name; /* also that of the setting which chooses among its plugins */
    const char *help;
    const char *family; /* the plugins that Keel ships apart: absent, they are not misspellings */

    /* Whether a table of operations is long enough for every required call, and sets each. */
    bool (*is_complete)(const void *operations);
};

/* Ended by a kind with no name. */
extern const struct kind kinds[];

const struct kind *find_kind(const char *name);

#endif

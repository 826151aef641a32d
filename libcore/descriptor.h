/* Descriptors: the INI files that say what each plugin is, and declare the settings. */
#ifndef CORE_DESCRIPTOR_H
#define CORE_DESCRIPTOR_H

#include <keel/core/plugins.h>

#include "entries.h"
#include "kinds.h"
#include "words.h"

struct keel_descriptor {
    struct keel_plugin_info info;
    STAILQ_ENTRY(keel_descriptor) link;
    struct entries entries;

    const struct kind *kind; /* NULL for a library, and for a file of no known kind */
    const char *requires;    /* a glob that some file must match, or empty */
    char *library;           /* the storage of info.library */
    char *fault;             /* why it is broken, or NULL */
    bool reported;

    struct keel_host host;
    const void *operations; /* once it is loaded */

    char title[NAME_SIZE]; /* "transport.shm" */
    char names[NAME_SIZE]; /* the storage of info.kind and info.name */
    char path[];
};

STAILQ_HEAD(descriptors, keel_descriptor);
extern struct descriptors descriptors;

/* Finds and reads them all. A broken plugin's is kept, with its fault, and is no failure. */
bool read_descriptors(struct keel_error *error);

struct keel_descriptor *find_descriptor(const char *kind, const char *name);

/* Checks the entries that were read, fills in the rest, and declares the settings. */
bool interpret_descriptor(struct keel_descriptor *descriptor, struct keel_error *error);

#endif

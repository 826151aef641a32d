/* The declared settings and their values, as keel_core_start builds them up. */
#ifndef CORE_REGISTRY_H
#define CORE_REGISTRY_H

#include <keel/core/settings.h>

#include "words.h"

#include <sys/queue.h>

#define COMMAND_LINE "command line"

struct setting {
    struct keel_setting view;
    STAILQ_ENTRY(setting) link;
    char *assigned; /* holds the text and the source, once they are not the default */
    char name[NAME_SIZE];
    char variable[NAME_SIZE + sizeof "KEEL_"];
};

/* Checks a declaration's limits and default. */
bool check_declaration(const struct keel_setting *declaration, struct keel_error *error);

/* Adds a checked declaration. Its name is copied; its other texts must last. */
bool declare_setting(const struct keel_setting *declaration, struct keel_error *error);

struct setting *find_setting(const char *name);

/* Checks a value and copies it, with its source: a file and a line, or a name and 0. */
bool assign_setting(struct setting *setting, const char *text, const char *source, int line,
                    struct keel_error *error);

#endif

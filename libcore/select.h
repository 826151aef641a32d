/* The settings that choose plugins, such as "transport = shm,tcp" or "^ucx". */
#ifndef CORE_SELECT_H
#define CORE_SELECT_H

#include "descriptor.h"

/* Checks a kind's setting, and marks the descriptors that it allows. */
bool apply_choice(const struct kind *kind, struct keel_error *error);

/* Checks a plugin's name where it need not be installed, as in a section or after ^. It fails if
 * the name looks like a misspelling or, when `strict`, is one that Keel has never heard of. */
bool check_mention(const struct kind *kind, const char *name, bool strict,
                   struct keel_error *error);

/* Whether a plugin's descriptor is sound, and the hardware that it requires is here. */
bool can_run(const struct keel_descriptor *descriptor, struct keel_error *error);

/* Says that a plugin cannot run, with the cause and the remedy, and returns false. */
bool refuse_plugin(const struct keel_descriptor *descriptor, const char *cause, const char *remedy,
                   struct keel_error *error);

#endif

/* Tells a misspelt setting from one that is just not for this installation. Each call takes a name
 * that no descriptor declares, and succeeds if it may be ignored. */
#ifndef CORE_UNKNOWN_H
#define CORE_UNKNOWN_H

#include <keel/plugin.h>

/* `strict` refuses even a plugin whose name is like no other. */
bool excuse_setting(const char *name, bool strict, struct keel_error *error);

/* `name` is what follows KEEL_ in the variable's name. */
bool excuse_variable(const char *name, struct keel_error *error);

#endif

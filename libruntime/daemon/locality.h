/* The variables that describe a host or a login, and so must not travel to another. */
#ifndef RUNTIME_DAEMON_LOCALITY_H
#define RUNTIME_DAEMON_LOCALITY_H

#include "launch/plan.h"

/* Gives those their values on this host, unless the command line has named them. */
void localise_environment(struct application *application);

/* Puts an item first in a variable that is a list with colons, unless the list has it. */
void prepend_item(struct texts *environment, const char *name, const char *item);

/* Has programs look for libraries first in this host's LIBDIR, with some path appended. */
void search_first(struct texts *environment, const char *below_libdir);

#endif

/* One run of a check, as the driver sees it. */
#ifndef PLUGIN_CHECK_ATTEMPT_H
#define PLUGIN_CHECK_ATTEMPT_H

#include "check.h"

struct attempt {
    bool has_hung;
    int wait_status;
    FILE *output; /* all that its processes wrote, for the caller to close */
};

/* Runs a check to its end, or to the end of the user's patience. No process is left behind. */
struct attempt attempt_check(const struct check *check);

#endif

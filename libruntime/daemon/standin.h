/* Makes programs that were built for another MPI load Keel's libraries in its place. */
#ifndef RUNTIME_DAEMON_STANDIN_H
#define RUNTIME_DAEMON_STANDIN_H

#include "launch/plan.h"

/* Changes the environment of the program at `path`. Fails if it cannot run on Keel. */
bool arrange_standin(struct application *application, const char *path, struct keel_error *error);

#endif

/* Debuggers and other tools: the MPIR process-acquisition interface, and a plugin's tool server.
 *
 * Every job's ranks wait in MPI_Init for mpiexec's word. Holding them is only saying it later. */
#ifndef RUNTIME_HEAD_DEBUGGER_H
#define RUNTIME_HEAD_DEBUGGER_H

#include "head/head.h"

#include <keel/plugin.h>

/* Opens the tool server, if the launch asks for one. Call it once the event loop is open. */
bool open_to_tools(const struct launch *launch, struct keel_error *error);
void close_to_tools(void);

/* Shows the roster to a debugger that attaches. Call it when that has changed. */
void publish_roster(void);

/* All ranks are in MPI_Init. Calls `release` when no debugger or tool holds them any more. */
void offer_ranks(void (*release)(void));

/* Tells a debugger, before the job is ended for a failure. */
void announce_abort(const char *cause);

#endif

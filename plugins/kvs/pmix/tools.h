/* A PMIx server in mpiexec, for tools alone: they query the process table, and release the ranks.
 */
#ifndef KEEL_PMIX_TOOLS_H
#define KEEL_PMIX_TOOLS_H

#include <keel/kvs.h>

extern const struct keel_tool_server tool_server;

#endif

/* The exchange through Keel's own daemon. */
#ifndef RUNTIME_RANK_LINK_H
#define RUNTIME_RANK_LINK_H

#include <keel/runtime/job.h>

extern const struct keel_exchange daemon_exchange;

/* What the daemon said at the last fence. */
enum keel_crowding link_crowding(void);

/* Closes the connection, in the child of a fork. */
void disown_link(void);

#endif

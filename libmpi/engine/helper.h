/* The helper thread moves packets for a rank that is computing, and hears from the launcher. */
#ifndef KEEL_ENGINE_HELPER_H
#define KEEL_ENGINE_HELPER_H

#include <keel/plugin.h>

/* The caller holds the lock; stopping releases it for a while. */
bool helper_start(struct keel_error *error);
void helper_stop(void);

/* Call this after backlog_is_held has become true: the user may not call MPI again for long. */
void helper_alert(void);

#endif

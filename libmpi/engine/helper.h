/* The helper thread moves packets for a rank that is computing, and hears from the launcher. */
#ifndef KEEL_ENGINE_HELPER_H
#define KEEL_ENGINE_HELPER_H

#include <keel/plugin.h>

#include <pthread.h>

/* The caller holds the lock; stopping releases it for a while. */
bool helper_start(struct keel_error *error);
void helper_stop(void);

/* Call this after backlog_is_held has become true: the user may not call MPI again for long. */
void helper_alert(void);

/* Call this after a transport has opened late. */
void helper_note_transport(void);

/* Starts a thread to which none of the program's signals go. */
bool start_quiet_thread(pthread_t *started, void *(*work)(void *argument), void *argument,
                        struct keel_error *error);

#endif

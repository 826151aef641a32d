/* Sockets between the processes of one node. All are closed on exec; failure is -1 and errno. */
#ifndef RUNTIME_LOCAL_SOCKET_H
#define RUNTIME_LOCAL_SOCKET_H

#include <sys/types.h>

/* Ask each connection keel_os_peer_is_same_user, and end with keel_os_forget_address. */
int listen_locally(const char *name, int backlog);
int connect_locally(const char *name);

/* These two ask that, and give a connection that never blocks. Another user is EACCES, and a
 * listener whose backlog is full EAGAIN. */
int accept_own_user(int listener);
int connect_to_own_user(const char *name);

/* send and recv, with a descriptor alongside. `file` is set only if one arrives. */
ssize_t send_with_file(int connection, const void *data, size_t size, int file);
ssize_t receive_with_file(int connection, void *data, size_t size, int flags, int *file);

#endif

/* Addresses for local sockets. On Linux they make no file, and vanish with their socket. */
#ifndef KEEL_OS_ADDRESS_H
#define KEEL_OS_ADDRESS_H

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

/* The address for a name of at most 64 bytes, and its length. */
socklen_t keel_os_local_address(const char *name, struct sockaddr_un *address);

/* Removes what binding to that address left behind, if anything. */
void keel_os_forget_address(const char *name);

/* Visits the names that begin so and have been bound, by any user. Some may be out of use. */
void keel_os_visit_addresses(const char *start, void (*visit)(const char *name));

/* Whether the other end of a connection is this process's user. Where an address is a file, its
 * permissions have decided that already: let only its owner use it. */
bool keel_os_peer_is_same_user(int connection);

#endif

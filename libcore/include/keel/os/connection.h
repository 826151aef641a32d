/* The health of a TCP connection that another process of this machine holds. */
#ifndef KEEL_OS_CONNECTION_H
#define KEEL_OS_CONNECTION_H

/* How often in a row the kernel has sent on the connection between two ports without an answer.
 * It is 0 if there is no such connection, or the system does not tell. */
int keel_os_unanswered_tries(int own_port, int far_port);

#endif

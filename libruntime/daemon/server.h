/* The local socket at which ranks find their daemon, whatever stands between them. */
#ifndef RUNTIME_DAEMON_SERVER_H
#define RUNTIME_DAEMON_SERVER_H

#include "daemon/node.h"

bool open_server(struct keel_error *error);
void close_server(void);

const char *server_address(void);
const char *server_token(void);

/* Handles all that the process which joined as this rank has sent, and its end if it has ended. */
void drain_client(struct rank *rank);

#endif

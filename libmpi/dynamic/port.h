/* Ports. The calls here are for a group's root alone, and give an error class. */
#ifndef KEEL_DYNAMIC_PORT_H
#define KEEL_DYNAMIC_PORT_H

#include "comm/inter.h"

/* Waits for a caller, or until `*is_futile` holds, which is MPI_ERR_PORT too. */
int port_await_caller(const char *name, const bool *is_futile, struct rendezvous *rendezvous);

/* How long a question waits for its answer, in nanoseconds. */
int64_t port_patience(void);

#endif

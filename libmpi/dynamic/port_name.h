/* A port's name is the card of its process and the port's random tag, as text. */
#ifndef KEEL_DYNAMIC_PORT_NAME_H
#define KEEL_DYNAMIC_PORT_NAME_H

#include "engine/foreign.h"

#include <mpi.h>

struct port_address {
    uint64_t digest; /* of the rest, so that a mangled name is refused */
    uint64_t tag;
    struct card card;
};

/* Each gives an error class. The first sets the digest. */
int port_name_write(struct port_address *address, char name[MPI_MAX_PORT_NAME]);
int port_name_read(const char *name, struct port_address *address);

#endif

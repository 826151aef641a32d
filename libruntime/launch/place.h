/* A job's hosts, and the part of them that one process answers for. A node is a host's number. */
#ifndef RUNTIME_LAUNCH_PLACE_H
#define RUNTIME_LAUNCH_PLACE_H

#include "common/wire.h"
#include "launch/support.h"

struct host {
    const char *name;
    const char *user; /* empty for the remote shell's own choice */
    int port;         /* 0 likewise */
    bool is_here;
};

struct place {
    int node;
    int end;            /* the node after the last */
    struct host *hosts; /* from `node` on */

    int node_count; /* of the whole job */
    bool is_remote; /* mpiexec runs elsewhere */
    int outage_milliseconds;
    const char *prefix;    /* where Keel is on the other hosts; empty if where it is here */
    struct texts settings; /* NAME=VALUE, of those that bear on launching */
};

/* STREAM_PLACE. What is taken is a copy, of which only the first host is here. */
void put_place(struct buffer *buffer, const struct place *place);
bool take_place(struct message *message, struct place *place);

#endif

/* Communicators. The caller holds the lock. */
#ifndef KEEL_COMM_COMM_H
#define KEEL_COMM_COMM_H

#include "engine/peer.h"
#include "group/group.h"

#include <mpi.h>

/* A communicator owns several consecutive contexts, one for each kind of traffic. */
enum traffic {
    TRAFFIC_USER,
    TRAFFIC_COLLECTIVE,
    TRAFFIC_PARTITIONED,
    TRAFFIC_CREATION,
    TRAFFIC_KINDS,
};

struct comm {
    struct object object;
    uint64_t context; /* a multiple of TRAFFIC_KINDS, the same on all members, never reused */
    int rank;
    int size;
    struct group *group;
    struct group *peers; /* what ranks in calls refer to: the remote group, or `group` itself */

    uint64_t creations;              /* how many communicators have been derived from this one */
    struct collectives *collectives; /* coll/'s, made at first use */
    struct send_buffer *send_buffer; /* p2p/'s */
    struct session *session;         /* NULL in the world model */
    struct topology *topology;
    char name[MPI_MAX_OBJECT_NAME];
};

extern struct object_class comm_class;

static inline bool comm_is_inter(const struct comm *comm)
{
    return comm->peers != comm->group;
}

static inline bool comm_has_peer(const struct comm *comm, int rank)
{
    return (unsigned)rank < (unsigned)comm->peers->size;
}

static inline struct peer *comm_peer(const struct comm *comm, int rank)
{
    return peer_of(group_process(comm->peers, rank));
}

/* What to call the communicator in a message. */
const char *comm_label(const struct comm *comm);

/* A communicator with one reference and no error handler, or NULL if memory has run out. It takes
 * references of its own to the groups. Purely local: all members give the same context. */
struct comm *comm_new(uint64_t context, struct group *group, struct group *peers);

/* A fresh context, from a parent's and whatever tells this child from its siblings. */
uint64_t context_derive(uint64_t parent, uint64_t distinction);

#endif

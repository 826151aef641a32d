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
    struct session *session;         /* a reference; NULL in the world model */
    LIST_ENTRY(comm) session_entry;  /* see struct session */
    struct comm *ancestor;     /* in a session: a reference to the one made from a group, or NULL */
    struct parting *parting;   /* environment/'s */
    struct topology *topology; /* a reference, or NULL */
    unsigned assertions;       /* the hints that are true, one bit each */
    struct index_entry context_entry;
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

/* NULL if this process has none with that context. */
struct comm *comm_with_context(uint64_t context);

/* Makes a communicator with one reference, which takes its own to the groups and to the handler.
 * Purely local: all members give the same context. A NULL group means that memory has run out. */
int comm_new(uint64_t context, struct group *group, struct group *peers,
             struct errhandler *errhandler, struct comm **result);

/* Likewise for one that the user will hold, with the error handler and session of its parent. */
int comm_new_child(const struct comm *parent, uint64_t context, struct group *group,
                   struct group *peers, struct comm **child);

/* All that freeing a communicator involves, but for the handle and the reference. */
int comm_retire(struct comm *comm);

/* The context for the next communicator that all members of this one derive from it. */
uint64_t comm_next_context(struct comm *comm);

/* Check the kind of communicator that the named argument is. */
int check_intra(const char *name, const struct comm *comm);
int check_inter(const char *name, const struct comm *comm);

/* Checks that every member of the argument `group` is in the communicator's local group. */
int check_subgroup(const struct comm *comm, const struct group *group);

/* A fresh context, from a parent's and whatever tells this child from its siblings. */
uint64_t context_derive(uint64_t parent, uint64_t distinction);

#endif

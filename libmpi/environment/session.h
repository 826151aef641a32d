/* MPI Sessions, and process sets. */
#ifndef KEEL_ENVIRONMENT_SESSION_H
#define KEEL_ENVIRONMENT_SESSION_H

#include "comm/comm.h"

struct session {
    struct object object;
    int thread_level;
    LIST_HEAD(, comm) comms;         /* those whose members MPI_Session_finalize has to meet */
    int partings;                    /* that are under way */
    struct send_buffer *send_buffer; /* p2p/'s */
};

extern struct object_class session_class;

/* Adding does nothing for the world model's NULL, and removing nothing the second time, when
 * it gives false. */
void session_add_comm(struct session *session, struct comm *comm);
bool session_remove_comm(struct comm *comm);

/* Consecutive processes. */
struct range {
    int first;
    int size;
};

/* False if there is no process set of that name. */
bool pset_find(const char *name, struct range *members);

#endif

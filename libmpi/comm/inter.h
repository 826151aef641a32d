/* How two groups, of one job or of several, come to share an intercommunicator. */
#ifndef KEEL_COMM_INTER_H
#define KEEL_COMM_INTER_H

#include "comm/meeting.h"

/* Where the two leaders talk, which only they know. */
struct rendezvous {
    int remote_leader; /* a process */
    struct meeting meeting;
};

/* All members of both communicators call it. `error` is a fault that only the leader has seen: its
 * group then fails with that class too, and the other leader hears nothing. */
int intercomm_meet(struct comm *comm, int leader, struct rendezvous rendezvous, int error,
                   struct comm **intercomm);

#endif

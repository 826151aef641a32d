/* Teams: what plugins see of a communicator, or of a part of one. */
#ifndef KEEL_COLL_TEAM_H
#define KEEL_COLL_TEAM_H

#include "comm/comm.h"

#include <keel/collective.h>

struct team {
    struct keel_team seen;
    uint64_t context;
    struct group *group;
    struct group *peers;
    struct team *subteams[KEEL_TEAM_LEADERS + 1];
};

/* A communicator's own team, and what tells its persistent calls apart. */
struct collectives {
    struct team team;
    uint64_t persistent_calls;
};

static inline struct team *team_behind(struct keel_team *seen)
{
    return container_of(seen, struct team, seen);
}

/* Each is purely local, and gives NULL if memory has run out. */
COLD struct collectives *collectives_make(struct comm *comm);
struct team *team_for_persistent_call(struct comm *comm);
struct team *team_part(struct team *team, enum keel_subteam which);

void team_free(struct team *team);

#endif

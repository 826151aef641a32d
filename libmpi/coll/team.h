/* Teams: what plugins see of a communicator, or of a part of one. */
#ifndef KEEL_COLL_TEAM_H
#define KEEL_COLL_TEAM_H

#include "comm/comm.h"

#include <keel/collective.h>
#include <keel/runtime/state.h>

struct team {
    struct keel_team seen;
    uint64_t context;
    struct group *group;
    struct group *peers;
    struct team *subteams[KEEL_TEAM_LEADERS + 1];
};

struct past_call {
    const char *name;
    size_t size;
    int root;
    enum keel_collective kind;
};

/* A communicator's own team, what tells its persistent calls apart, and its history. */
struct collectives {
    struct team team;
    uint64_t persistent_calls;
    uint64_t count;
    struct past_call latest[KEEL_HISTORY_LENGTH];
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

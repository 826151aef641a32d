#include "coll/team.h"

#include "coll/coll.h"
#include "coll/share.h"
#include "engine/engine.h"

#include <stdlib.h>

/* Numbers the nodes of the team, given room for the job's. Gives how many there are. */
static int number_nodes(const struct group *group, int *number_of, int *node_of)
{
    int count = 0;

    for (int rank = 0; rank < group->size; rank++) {
        int *number = &number_of[keel_job_node_of(group_process(group, rank))];

        if (*number == 0)
            *number = ++count;
        node_of[rank] = *number - 1;
    }
    return count;
}

/* The three arrays are one allocation, which begins with `before`. */
static bool draw_map(struct keel_team *team, const struct group *group)
{
    size_t size = (size_t)group->size;
    size_t nodes = (size_t)engine_job->node_count;
    size_t *before = calloc(1, (nodes + 1) * sizeof(size_t) + (2 * size + nodes) * sizeof(int));

    if (!before)
        return false;

    int *node_of = (int *)(before + nodes + 1);
    int *place_of = node_of + size;

    team->node_count = number_nodes(group, place_of + size, node_of);
    for (size_t rank = 0; rank < size; rank++)
        place_of[rank] = (int)before[node_of[rank] + 1]++;
    for (int node = 0; node < team->node_count; node++)
        before[node + 1] += before[node];

    team->map = (struct keel_map){node_of, place_of, before};
    return true;
}

static bool team_open(struct team *team, uint64_t context, struct group *group, struct group *peers)
{
    *team = (struct team){
        .seen = {.rank = group->rank, .size = group->size, .node_count = 1},
        .context = context,
    };

    /* Jobs share no memory, and may have loaded different plugins for teams that span nodes. */
    bool is_of_job = peers == group && !group_has_foreigners(group);

    if (peers != group)
        team->seen.remote_size = peers->size;
    else if (is_of_job && engine_job->node_count > 1 && !draw_map(&team->seen, group))
        return false;

    team->seen.can_share = is_of_job && team->seen.node_count == 1 && engine_shares_memory();
    team->group = object_retain(group);
    team->peers = object_retain(peers);
    return true;
}

/* A team lives in a `struct collectives`, whether or not it is a communicator's. */
static struct collectives *make(uint64_t context, struct group *group, struct group *peers)
{
    struct collectives *collectives = calloc(1, sizeof *collectives);

    if (!collectives || !team_open(&collectives->team, context, group, peers)) {
        free(collectives);
        return NULL;
    }
    return collectives;
}

static struct team *make_child(const struct team *parent, uint64_t distinction, struct group *group,
                               struct group *peers)
{
    uint64_t context = context_derive(parent->context, distinction) + TRAFFIC_COLLECTIVE;
    struct collectives *child = make(context, group, peers);

    return child ? &child->team : NULL;
}

struct collectives *collectives_make(struct comm *comm)
{
    comm->collectives = make(comm->context + TRAFFIC_COLLECTIVE, comm->group, comm->peers);
    if (comm->collectives)
        comm->collectives->team.seen.is_world = object_handle(comm) == MPI_COMM_WORLD;
    return comm->collectives;
}

/* Ranks may start their persistent calls in different orders, so each has a team to itself. */
struct team *team_for_persistent_call(struct comm *comm)
{
    struct team *parent = &comm->collectives->team;
    uint64_t distinction = LENGTH_OF(parent->subteams) + comm->collectives->persistent_calls++;

    return make_child(parent, distinction, comm->group, comm->peers);
}

static struct group *group_of_part(const struct team *team, enum keel_subteam which)
{
    if (which == KEEL_TEAM_LOCAL)
        return object_retain(team->group);

    const struct keel_map *map = &team->seen.map;
    int *processes = malloc((size_t)team->seen.size * sizeof *processes);
    int count = 0;

    if (!processes)
        return NULL;

    for (int rank = 0; rank < team->seen.size; rank++)
        if (which == KEEL_TEAM_NODE ? map->node_of[rank] == map->node_of[team->seen.rank]
                                    : map->place_of[rank] == 0)
            processes[count++] = group_process(team->group, rank);

    struct group *group = group_of_list(processes, count, NULL);

    free(processes);
    return group;
}

struct team *team_part(struct team *team, enum keel_subteam which)
{
    if (team->subteams[which])
        return team->subteams[which];

    struct group *group = group_of_part(team, which);

    if (group)
        team->subteams[which] = make_child(team, which, group, group);
    object_release(group);
    return team->subteams[which];
}

void team_free(struct team *team)
{
    for (size_t which = 0; which < LENGTH_OF(team->subteams); which++)
        if (team->subteams[which])
            team_free(team->subteams[which]);

    if (team->seen.share)
        share_drop(team->seen.share);
    object_release(team->group);
    object_release(team->peers);
    free((void *)team->seen.map.before);
    free(container_of(team, struct collectives, team));
}

void coll_forget(struct comm *comm)
{
    if (comm->collectives)
        team_free(&comm->collectives->team);
    comm->collectives = NULL;
}

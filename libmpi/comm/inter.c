/* Making and merging intercommunicators. */
#include "api/checks.h"
#include "comm/meeting.h"
#include "environment/session.h"
#include "error/handler.h"
#include "procedures.h"

#include <stdlib.h>

/* Tags of the user's are not negative, so this cannot meet MPI_Comm_create_group's messages. */
#define LOCAL_TAG (-10)

/* What a leader tells the other leader, who passes it on. The members follow if they are listed. */
struct introduction {
    uint64_t context;
    int error;
    int size;
    int first;
    int stride; /* 0 if they are listed */
};

/* One side's view of a creation. Only the leader knows the last two. */
struct side {
    struct group *group;
    int leader;
    struct meeting local;
    int remote_leader; /* a process */
    struct meeting leaders;
};

static size_t list_size(const struct introduction *introduction)
{
    return introduction->stride ? 0 : (size_t)introduction->size * sizeof(int);
}

/* Gives the context and a reference to the remote group. `error` is a fault that only the leader
 * has seen, and that its group must hear of. */
static int meet(const struct side *side, int error, uint64_t *context, struct group **remote)
{
    const struct group *group = side->group;
    bool leads = group->rank == side->leader;
    struct introduction own = {context_draw(), 0, group->size, group->first, group->stride};
    struct introduction other = {.error = error};

    if (leads && !error) {
        meeting_swap(side->leaders, side->remote_leader, &own, sizeof own, &other, sizeof other);
        other.context ^= own.context;
    }
    meeting_broadcast(side->local, group, side->leader, &other, sizeof other);
    if (error || other.error)
        return error ? error : fail(other.error, "the local leader's arguments are wrong");

    int *members = malloc(list_size(&other) + 1);
    if (!members)
        return fail_no_memory();

    if (leads)
        meeting_swap(side->leaders, side->remote_leader, group->members, list_size(&own), members,
                     list_size(&other));
    meeting_broadcast(side->local, group, side->leader, members, list_size(&other));

    *context = other.context;
    *remote = other.stride ? group_of_range(other.first, other.stride, other.size, group->session)
                           : group_of_list(members, other.size, group->session);
    free(members);
    return *remote ? MPI_SUCCESS : fail_no_memory();
}

static int check_disjoint(const struct group *local, struct group *remote)
{
    int shared = group_overlap(local, remote);

    if (shared > 0)
        return fail(MPI_ERR_GROUP, "the local and the remote group have %d processes in common",
                    shared);
    return MPI_SUCCESS;
}

static int check_leader(const char *name, int leader, const struct group *group)
{
    if (leader < 0 || leader >= group->size)
        return fail(MPI_ERR_RANK, "%s is %d, but its group has %d ranks", name, leader,
                    group->size);
    return MPI_SUCCESS;
}

static int find_remote_leader(struct side *side, const struct comm *peer_comm, int rank, int tag)
{
    if (!comm_has_peer(peer_comm, rank))
        return fail_rank(MPI_ERR_RANK, "remote_leader", rank, peer_comm);

    side->remote_leader = group_process(peer_comm->peers, rank);
    side->leaders = meeting_in(peer_comm, tag);
    side->leaders.context = context_derive(side->leaders.context, 0);

    if (group_rank_of(side->group, side->remote_leader) != MPI_UNDEFINED)
        return fail(MPI_ERR_RANK, "remote_leader is %d, which is in local_comm too", rank);
    return MPI_SUCCESS;
}

int mpi_intercomm_create(struct comm *local_comm, int local_leader, struct comm *peer_comm,
                         int remote_leader, int tag, struct comm **newintercomm)
{
    struct side side = {local_comm->group, local_leader,
                        .local = meeting_in(local_comm, LOCAL_TAG)};
    struct group *remote = NULL;
    uint64_t context = 0;
    int code = check_intra("local_comm", local_comm);

    if (!code)
        code = check_leader("local_leader", local_leader, side.group);
    if (code)
        return code;

    int error = peer_comm ? find_remote_leader(&side, peer_comm, remote_leader, tag) : MPI_SUCCESS;
    code = meet(&side, error, &context, &remote);
    if (!code)
        code = check_disjoint(side.group, remote);
    if (!code)
        code = comm_new_child(local_comm, context, side.group, remote, newintercomm);

    object_release(remote);
    return code;
}

int mpi_intercomm_create_from_groups(struct group *local_group, int local_leader,
                                     struct group *remote_group, int remote_leader,
                                     const char *stringtag, struct info *info,
                                     struct errhandler *errhandler, struct comm **newintercomm)
{
    struct side side = {local_group, .leader = local_leader};
    struct group *remote = NULL;
    uint64_t context = 0;
    int code = errhandler_check(errhandler, &comm_class);

    if (!code)
        code = meeting_named(stringtag, &side.local);
    if (code || local_group->rank == MPI_UNDEFINED || remote_group->size == 0)
        return code;

    code = check_leader("local_leader", local_leader, local_group);
    if (!code)
        code = check_leader("remote_leader", remote_leader, remote_group);
    if (!code)
        code = check_disjoint(local_group, remote_group);
    if (code)
        return code;

    side.remote_leader = group_process(remote_group, remote_leader);
    side.leaders = side.local;
    code = meet(&side, MPI_SUCCESS, &context, &remote);
    if (!code)
        code = comm_new(context, local_group, remote, errhandler, newintercomm);
    object_release(remote);
    if (code)
        return code;

    session_add_comm(local_group->session, *newintercomm);
    return mpi_comm_set_info(*newintercomm, info);
}

int mpi_intercomm_merge(struct comm *intercomm, int high, struct comm **newintracomm)
{
    int code = check_inter("intercomm", intercomm);

    if (code)
        return code;

    /* If both sides ask for the same place, the leaders' draws decide. */
    struct meeting meeting = meeting_in(intercomm, LOCAL_TAG);
    uint64_t claims[2] = {(uint64_t)(high != 0) << 63 | context_draw() >> 1};

    if (intercomm->rank == 0)
        meeting_swap(meeting, group_process(intercomm->peers, 0), &claims[0], sizeof *claims,
                     &claims[1], sizeof *claims);
    meeting_broadcast(meeting, intercomm->group, 0, claims, sizeof claims);

    struct group *merged;
    code = claims[0] < claims[1] ? mpi_group_union(intercomm->group, intercomm->peers, &merged)
                                 : mpi_group_union(intercomm->peers, intercomm->group, &merged);
    if (code)
        return code;

    code = comm_new_child(intercomm, comm_next_context(intercomm), merged, merged, newintracomm);
    object_release(merged);
    return code;
}

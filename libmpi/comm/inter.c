/* Making and merging intercommunicators. */
#include "comm/inter.h"

#include "api/checks.h"
#include "engine/foreign.h"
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
    struct lattice lattice; /* its stride is 0 if they are listed */
    int64_t spans_jobs;     /* whether the two groups do, together */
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
    return introduction->lattice.stride ? 0 : (size_t)introduction->size * sizeof(int);
}

static bool leads(const struct side *side)
{
    return side->group->rank == side->leader;
}

/* The leaders swap something, and each passes on what it has got. */
static void relay(const struct side *side, const void *out, size_t out_size, void *in,
                  size_t in_size)
{
    if (leads(side))
        meeting_swap(side->leaders, side->remote_leader, out, out_size, in, in_size);
    meeting_broadcast(side->local, side->group, side->leader, in, in_size);
}

/* Both sides fail if any process cannot be reached, so a leader that has one spoils both lists. */
static void swap_cards(const struct side *side, struct card *ours, struct card *theirs, int count)
{
    const struct group *group = side->group;
    struct card own;

    card_of_self(&own);
    meeting_gather(side->local, group, side->leader, &own, ours, sizeof own);

    if (leads(side)) {
        meeting_swap(side->leaders, side->remote_leader, ours, (size_t)group->size * sizeof own,
                     theirs, (size_t)count * sizeof own);
        for (int rank = 0; rank < group->size; rank++)
            if (ours[rank].address_size == 0)
                theirs[0] = (struct card){0};
    }
    meeting_broadcast(side->local, group, side->leader, theirs, (size_t)count * sizeof own);
}

/* Process numbers mean nothing in another job, so there each member goes by its card. */
static int learn_from_cards(const struct side *side, int *members, int count)
{
    size_t gathered = leads(side) ? (size_t)side->group->size : 0;
    struct card *cards = calloc((size_t)count + gathered, sizeof *cards);
    int code = MPI_SUCCESS;

    if (!cards)
        return fail_no_memory();

    swap_cards(side, cards + count, cards, count);
    for (int rank = 0; rank < count && !code; rank++)
        code = card_admit(&cards[rank], &members[rank]);

    free(cards);
    return code;
}

static int learn_members(const struct side *side, const struct introduction *other,
                         struct group **remote)
{
    const struct group *group = side->group;
    size_t own_size = group->members ? (size_t)group->size * sizeof(int) : 0;
    int *members = malloc(list_size(other) + 1);
    int code = MPI_SUCCESS;

    if (!members)
        return fail_no_memory();

    if (other->spans_jobs)
        code = learn_from_cards(side, members, other->size);
    else
        relay(side, group->members, own_size, members, list_size(other));

    if (!code)
        *remote = other->lattice.stride
                      ? group_of_lattice(other->lattice, other->size, group->session)
                      : group_of_list(members, other->size, group->session);
    free(members);
    return code || *remote ? code : fail_no_memory();
}

static void introduce(const struct side *side, struct introduction *other)
{
    const struct group *group = side->group;
    struct introduction own = {
        .context = context_draw(),
        .size = group->size,
        .lattice = group->lattice,
        .spans_jobs = process_is_foreign(side->remote_leader) || group_has_foreigners(group),
    };

    meeting_swap(side->leaders, side->remote_leader, &own, sizeof own, other, sizeof *other);
    other->context ^= own.context;
    other->spans_jobs |= own.spans_jobs;
    if (other->spans_jobs)
        other->lattice.stride = 0;
}

/* Gives the context and a reference to the remote group. `error` is a fault that only the leader
 * has seen, and that its group must hear of. */
static int meet(const struct side *side, int error, uint64_t *context, struct group **remote)
{
    struct introduction other = {.error = error};

    if (leads(side) && !error)
        introduce(side, &other);
    meeting_broadcast(side->local, side->group, side->leader, &other, sizeof other);

    if (error)
        return error;
    if (other.error)
        return fail_on_rank(side->leader, other.error);

    *context = other.context;
    return learn_members(side, &other, remote);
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

int intercomm_meet(struct comm *comm, int leader, struct rendezvous rendezvous, int error,
                   struct comm **intercomm)
{
    struct side side = {comm->group, leader, meeting_in(comm, LOCAL_TAG), rendezvous.remote_leader,
                        rendezvous.meeting};
    int awaited = leads(&side) && !error ? side.remote_leader : engine_job->rank;
    struct group *remote = NULL;
    uint64_t context = 0;

    /* If the other leader dies meanwhile, this job must not wait for ever. */
    process_hold(awaited, 1);
    int code = meet(&side, error, &context, &remote);
    process_hold(awaited, -1);

    if (!code)
        code = check_disjoint(side.group, remote);
    if (!code)
        code = comm_new_child(comm, context, side.group, remote, intercomm);

    object_release(remote);
    return code;
}

static int find_remote_leader(struct group *local, const struct comm *peer_comm, int rank, int tag,
                              struct rendezvous *rendezvous)
{
    if (!comm_has_peer(peer_comm, rank))
        return fail_rank(MPI_ERR_RANK, "remote_leader", rank, peer_comm);

    rendezvous->remote_leader = group_process(peer_comm->peers, rank);
    rendezvous->meeting = meeting_in(peer_comm, tag);
    rendezvous->meeting.context = context_derive(rendezvous->meeting.context, 0);

    if (group_rank_of(local, rendezvous->remote_leader) != MPI_UNDEFINED)
        return fail(MPI_ERR_RANK, "remote_leader is %d, which is in local_comm too", rank);
    return MPI_SUCCESS;
}

int mpi_intercomm_create(struct comm *local_comm, int local_leader, struct comm *peer_comm,
                         int remote_leader, int tag, struct comm **newintercomm)
{
    struct rendezvous rendezvous = {0};
    int code = check_intra("local_comm", local_comm);

    if (!code)
        code = check_leader("local_leader", local_leader, local_comm->group);
    if (code)
        return code;

    if (peer_comm)
        code = find_remote_leader(local_comm->group, peer_comm, remote_leader, tag, &rendezvous);
    return intercomm_meet(local_comm, local_leader, rendezvous, code, newintercomm);
}

static int aim_at_leader(struct side *side, struct group *remote_group, int remote_leader)
{
    int code = remote_group ? check_leader("remote_leader", remote_leader, remote_group)
                            : fail_handle("remote_group", &group_class, MPI_GROUP_NULL);

    if (code)
        return code;

    side->remote_leader = group_process(remote_group, remote_leader);
    return check_disjoint(side->group, remote_group);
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
    if (code || local_group->rank == MPI_UNDEFINED || (remote_group && remote_group->size == 0) ||
        (code = check_leader("local_leader", local_leader, local_group)))
        return code;

    side.leaders = side.local;
    if (leads(&side))
        code = aim_at_leader(&side, remote_group, remote_leader);
    code = meet(&side, code, &context, &remote);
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

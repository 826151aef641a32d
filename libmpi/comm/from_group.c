/* Communicators that only the members of a group make. The first member draws the context: to
 * derive it, each process would have to count every pair of group and tag that it has ever seen. */
#include "comm/meeting.h"
#include "environment/session.h"
#include "error/handler.h"
#include "procedures.h"

static uint64_t agree_on_context(struct meeting meeting, const struct group *group)
{
    uint64_t context = context_draw();

    meeting_broadcast(meeting, group, 0, &context, sizeof context);
    return context;
}

int mpi_comm_create_group(struct comm *comm, struct group *group, int tag, struct comm **newcomm)
{
    int code = check_intra("comm", comm);

    if (!code)
        code = check_subgroup(comm, group);
    if (code || group->rank == MPI_UNDEFINED)
        return code;
    return comm_new_child(comm, agree_on_context(meeting_in(comm, tag), group), group, group,
                          newcomm);
}

int mpi_comm_create_from_group(struct group *group, const char *stringtag, struct info *info,
                               struct errhandler *errhandler, struct comm **newcomm)
{
    struct meeting meeting;
    int code = errhandler_check(errhandler, &comm_class);

    if (!code)
        code = meeting_named(stringtag, &meeting);
    if (code || group->rank == MPI_UNDEFINED)
        return code;

    code = comm_new(agree_on_context(meeting, group), group, group, errhandler, newcomm);
    if (code)
        return code;

    session_add_comm(group->session, *newcomm);
    return mpi_comm_set_info(*newcomm, info);
}

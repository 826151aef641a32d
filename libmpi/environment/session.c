#include "environment/session.h"

#include "engine/engine.h"
#include "environment/instance.h"
#include "environment/parting.h"
#include "error/handler.h"
#include "info/info.h"
#include "p2p/buffer.h"
#include "procedures.h"

#include <stdlib.h>
#include <strings.h>

static const char *const psets[] = {"mpi://WORLD", "mpi://SELF"};

static void destroy(struct object *object)
{
    object_release(object->errhandler);
    free(object);
}

struct object_class session_class = {
    .null_handle = MPI_SESSION_NULL,
    .noun = "session",
    .null_name = "MPI_SESSION_NULL",
    .error = MPI_ERR_SESSION,
    .destroy = destroy,
};

void session_add_comm(struct session *session, struct comm *comm)
{
    if (session) {
        comm->session = object_retain(session);
        LIST_INSERT_HEAD(&session->comms, comm, session_entry);
    }
}

bool session_remove_comm(struct comm *comm)
{
    if (!comm->session_entry.le_prev)
        return false;

    LIST_REMOVE(comm, session_entry);
    comm->session_entry.le_prev = NULL;
    return true;
}

int mpi_session_init(struct info *info, struct errhandler *errhandler, struct session **session)
{
    const char *wanted = info_get(info, "thread_level");
    int thread_level = wanted ? thread_level_named(wanted) : MPI_THREAD_MULTIPLE;

    if (thread_level < 0)
        return fail(MPI_ERR_INFO_VALUE, "thread_level is \"%s\", which is no MPI_THREAD_ level",
                    wanted);

    struct session *made = malloc(sizeof *made);
    if (!made)
        return fail_no_memory();

    *made = (struct session){NEW_OBJECT(&session_class), .thread_level = thread_level};
    int code = errhandler_set(made, errhandler);
    if (!code)
        code = instance_join(thread_level);

    if (code)
        object_release(made);
    else
        *session = made;
    return code;
}

/* Ranks may end their sessions in different orders, so all the barriers run at once. */
static int synchronise_comms(struct session *session)
{
    struct comm *comm;
    int count = 0;
    int code = MPI_SUCCESS;

    LIST_FOREACH (comm, &session->comms, session_entry)
        count++;

    MPI_Request *barriers = calloc((size_t)count + 1, sizeof(MPI_Request));
    if (!barriers)
        return fail_no_memory();

    for (count = 0; !code && (comm = LIST_FIRST(&session->comms));) {
        struct request *barrier;

        session_remove_comm(comm);
        send_buffer_close(&comm->send_buffer);
        code = mpi_barrier(comm, (struct launch){LAUNCH_NONBLOCKING, NULL, &barrier});
        if (!code)
            barriers[count++] = request_handle(barrier);
    }

    int outcome = mpi_waitall(count, barriers, MPI_STATUSES_IGNORE);
    free(barriers);
    parting_await_all(session);
    return code ? code : outcome;
}

int mpi_session_finalize(struct session *session)
{
    send_buffer_close(&session->send_buffer);

    int code = synchronise_comms(session);
    if (!code)
        instance_leave(false);
    return code;
}

int mpi_session_get_info(struct session *session, struct info **info_used)
{
    const struct info_pair pairs[] = {
        {"thread_level", thread_level_name(session->thread_level)},
        MEMORY_KINDS,
    };

    return info_new(pairs, LENGTH_OF(pairs), info_used);
}

bool pset_find(const char *name, struct range *members)
{
    bool is_world = strcasecmp(name, psets[0]) == 0;

    *members = is_world ? (struct range){0, engine_job->size} : (struct range){engine_job->rank, 1};
    return is_world || strcasecmp(name, psets[1]) == 0;
}

static int find_named_pset(const char *pset_name, struct range *members)
{
    if (pset_find(pset_name, members))
        return MPI_SUCCESS;
    return fail(MPI_ERR_ARG, "pset_name is \"%.100s\", but the process sets are %s and %s",
                pset_name, psets[0], psets[1]);
}

int mpi_session_get_num_psets(struct session *session, struct info *info, int *npset_names)
{
    (void)session, (void)info;
    *npset_names = LENGTH_OF(psets);
    return MPI_SUCCESS;
}

int mpi_session_get_nth_pset(struct session *session, struct info *info, int n, int *pset_len,
                             char *pset_name)
{
    (void)session, (void)info;
    if (n < 0 || n >= (int)LENGTH_OF(psets))
        return fail(MPI_ERR_ARG, "n is %d, but there are %zu process sets", n, LENGTH_OF(psets));
    return give_string(psets[n], "pset_len", pset_len, pset_name);
}

int mpi_session_get_pset_info(struct session *session, const char *pset_name, struct info **info)
{
    struct range members;
    char size[16];
    int code = find_named_pset(pset_name, &members);

    (void)session;
    snprintf(size, sizeof size, "%d", members.size);
    return code ? code : info_new(&(struct info_pair){"mpi_size", size}, 1, info);
}

int mpi_group_from_session_pset(struct session *session, const char *pset_name,
                                struct group **newgroup)
{
    struct range members;
    int code = find_named_pset(pset_name, &members);

    if (code)
        return code;

    *newgroup = group_of_range(members.first, 1, members.size, session);
    return *newgroup ? MPI_SUCCESS : fail_no_memory();
}

/* The life of a communicator. */
#include "comm/comm.h"

#include "attribute/attribute.h"
#include "coll/coll.h"
#include "engine/foreign.h"
#include "environment/parting.h"
#include "error/error.h"
#include "p2p/buffer.h"
#include "procedures.h"

#include <stdlib.h>

/* Contexts are hashes that nobody agrees on, so each process checks that its own differ. */
static struct index live_contexts = EMPTY_INDEX(live_contexts);

static void hold_members(const struct group *group, int change)
{
    for (int rank = 0; foreigners_exist() && rank < group->size; rank++)
        process_hold(group_process(group, rank), change);
}

static void destroy(struct object *object)
{
    struct comm *comm = (struct comm *)object;

    if (parting_begin(comm))
        return;

    coll_forget(comm);
    session_remove_comm(comm);
    index_remove(&live_contexts, &comm->context_entry);
    hold_members(comm->group, -1);
    hold_members(comm->peers, -1);

    object_release(comm->object.errhandler);
    object_release(comm->group);
    object_release(comm->peers);
    object_release(comm->topology);
    object_release(comm->session);
    object_release(comm->ancestor);
    free(comm->parting);
    free(comm);
}

struct object_class comm_class = {
    .predefined = (struct object *[3]){NULL},
    .predefined_count = 3,
    .null_handle = MPI_COMM_NULL,
    .noun = "communicator",
    .null_name = "MPI_COMM_NULL",
    .error = MPI_ERR_COMM,
    .destroy = destroy,
};

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

uint64_t context_derive(uint64_t parent, uint64_t distinction)
{
    return mix(mix(parent + 0x9e3779b97f4a7c15U) + distinction) * TRAFFIC_KINDS;
}

uint64_t comm_next_context(struct comm *comm)
{
    return context_derive(comm->context, comm->creations++);
}

struct comm *comm_with_context(uint64_t context)
{
    struct index_entry *entry = index_first(&live_contexts, (struct envelope){context, 0, 0});

    return entry ? container_of(entry, struct comm, context_entry) : NULL;
}

int comm_new(uint64_t context, struct group *group, struct group *peers,
             struct errhandler *errhandler, struct comm **result)
{
    if (comm_with_context(context))
        return fail(MPI_ERR_INTERN, "two communicators drew the same context; try the call again");

    struct comm *comm = group && peers ? malloc(sizeof *comm) : NULL;
    if (!comm)
        return fail_no_memory();

    *comm = (struct comm){
        .object = NEW_OBJECT(&comm_class),
        .context = context,
        .rank = group->rank,
        .size = group->size,
        .group = object_retain(group),
        .peers = object_retain(peers),
    };
    comm->object.errhandler = object_retain(errhandler);
    index_append(&live_contexts, &comm->context_entry, (struct envelope){context, 0, 0});
    hold_members(group, 1);
    hold_members(peers, 1);

    *result = comm;
    return MPI_SUCCESS;
}

int comm_new_child(const struct comm *parent, uint64_t context, struct group *group,
                   struct group *peers, struct comm **child)
{
    int code = comm_new(context, group, peers, parent->object.errhandler, child);

    if (code || !parent->session)
        return code;

    session_add_comm(parent->session, *child);
    (*child)->ancestor = object_retain(parent->ancestor ? parent->ancestor : (struct comm *)parent);
    return MPI_SUCCESS;
}

int comm_retire(struct comm *comm)
{
    int code = attributes_delete_all(comm);

    if (code)
        return code;

    send_buffer_close(&comm->send_buffer);
    if (comm->session && !comm->ancestor)
        return parting_prepare(comm);

    session_remove_comm(comm);
    return MPI_SUCCESS;
}

int mpi_comm_free(struct comm *comm)
{
    if (object_is_predefined(comm))
        return fail(MPI_ERR_COMM, "comm is %s, which cannot be freed", comm_label(comm));
    return comm_retire(comm);
}

/* After the barrier, every member has received all that it will. */
int mpi_comm_disconnect(struct comm *comm)
{
    int code = mpi_comm_free(comm);

    if (code)
        return code;

    session_remove_comm(comm);
    return mpi_barrier(comm, BLOCKING);
}

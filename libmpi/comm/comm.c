#include "comm/comm.h"

#include "coll/coll.h"
#include "error/error.h"
#include "p2p/buffer.h"
#include "procedures.h"

#include <stdlib.h>

static void destroy(struct object *object)
{
    struct comm *comm = (struct comm *)object;

    coll_forget(comm);
    object_release(comm->object.errhandler);
    object_release(comm->group);
    object_release(comm->peers);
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

const char *comm_label(const struct comm *comm)
{
    return comm->name[0] ? comm->name : "the communicator";
}

struct comm *comm_new(uint64_t context, struct group *group, struct group *peers)
{
    struct comm *comm = malloc(sizeof *comm);

    if (comm)
        *comm = (struct comm){
            .object = NEW_OBJECT(&comm_class),
            .context = context,
            .rank = group->rank,
            .size = group->size,
            .group = object_retain(group),
            .peers = object_retain(peers),
        };
    return comm;
}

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

int mpi_comm_rank(struct comm *comm, int *rank)
{
    *rank = comm->rank;
    return MPI_SUCCESS;
}

int mpi_comm_size(struct comm *comm, int *size)
{
    *size = comm->size;
    return MPI_SUCCESS;
}

int mpi_comm_free(struct comm *comm)
{
    if (object_is_predefined(comm))
        return fail(MPI_ERR_COMM, "comm is %s, which cannot be freed", comm_label(comm));

    send_buffer_close(&comm->send_buffer);
    return MPI_SUCCESS;
}

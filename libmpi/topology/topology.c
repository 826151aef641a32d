#include "topology/topology.h"

#include "error/error.h"
#include "procedures.h"

#include <stdlib.h>

static void destroy(struct object *object)
{
    free(object);
}

/* A topology has no handle. */
static struct object_class topology_class = {.destroy = destroy};

struct topology *topology_new(int kind, size_t numbers)
{
    struct topology *topology = calloc(1, sizeof *topology + numbers * sizeof(int));

    if (topology) {
        topology->object = NEW_OBJECT(&topology_class);
        topology->kind = kind;
    }
    return topology;
}

int topology_check(const struct comm *comm, int kind)
{
    if (comm->topology && comm->topology->kind == kind)
        return MPI_SUCCESS;

    const char *name = kind == MPI_CART ? "Cartesian" : "graph";
    return fail(MPI_ERR_TOPOLOGY, "%s has no %s%s topology", comm_label(comm),
                kind == MPI_DIST_GRAPH ? "distributed " : "", name);
}

int topology_neighbours(struct comm *comm, struct neighbours *neighbours)
{
    if (!comm->topology)
        return fail(MPI_ERR_TOPOLOGY, "%s has no topology", comm_label(comm));

    *neighbours = comm->topology->neighbours;
    return MPI_SUCCESS;
}

static struct group *first_ranks(struct group *group, int size)
{
    if (size == group->size)
        return object_retain(group);
    if (group->members)
        return group_of_list(group->members, size, group->session);
    return group_of_lattice(group->lattice, size, group->session);
}

int topology_attach(struct comm *parent, int size, struct topology *topology, struct comm **child)
{
    uint64_t context = comm_next_context(parent);

    if (parent->rank >= size) {
        object_release(topology);
        return MPI_SUCCESS;
    }

    struct group *group = topology ? first_ranks(parent->group, size) : NULL;
    int code = comm_new_child(parent, context, group, group, child);

    object_release(group);
    if (code)
        object_release(topology);
    else
        (*child)->topology = topology;
    return code;
}

int check_node(const char *name, int index, int rank, int size)
{
    if (rank >= 0 && rank < size)
        return MPI_SUCCESS;
    if (index < 0)
        return fail(MPI_ERR_RANK, "%s is %d, but there are %d ranks", name, rank, size);
    return fail(MPI_ERR_RANK, "%s[%d] is %d, but there are %d ranks", name, index, rank, size);
}

void give_numbers(int *to, int room, const int *from, int count)
{
    for (int i = 0; i < room && i < count; i++)
        to[i] = from[i];
}

int mpi_topo_test(struct comm *comm, int *status)
{
    *status = comm->topology ? comm->topology->kind : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

/* Graphs that every rank knows whole. */
#include "api/checks.h"
#include "procedures.h"
#include "topology/topology.h"

static int first_edge(const int ends[], int node)
{
    return node > 0 ? ends[node - 1] : 0;
}

static int check_graph(const struct comm *comm, int nnodes, const int index[], const int edges[])
{
    if (nnodes > comm->size)
        return fail(MPI_ERR_TOPOLOGY, "nnodes is %d, but %s has %d ranks", nnodes, comm_label(comm),
                    comm->size);

    for (int node = 0; node < nnodes; node++)
        if (index[node] < first_edge(index, node))
            return fail(MPI_ERR_ARG, "index[%d] is %d, which is less than the %d before it", node,
                        index[node], first_edge(index, node));

    int code = check_array("edges", edges, first_edge(index, nnodes));
    for (int i = 0; i < first_edge(index, nnodes) && !code; i++)
        code = check_node("edges", i, edges[i], nnodes);
    return code ? code : check_intra("comm", comm);
}

static struct topology *graph_new(int nnodes, const int index[], const int edges[], int rank)
{
    int edge_count = first_edge(index, nnodes);
    struct topology *topology = topology_new(MPI_GRAPH, (size_t)nnodes + (size_t)edge_count);

    if (!topology)
        return NULL;

    topology->graph.ends = topology->numbers;
    topology->graph.edges = topology->numbers + nnodes;
    give_numbers(topology->graph.ends, nnodes, index, nnodes);
    give_numbers(topology->graph.edges, edge_count, edges, edge_count);

    int degree = index[rank] - first_edge(index, rank);
    const int *own = topology->graph.edges + first_edge(index, rank);
    topology->neighbours = (struct neighbours){degree, degree, own, own, false};
    return topology;
}

int mpi_graph_create(struct comm *comm_old, int nnodes, const int index[], const int edges[],
                     int reorder, struct comm **comm_graph)
{
    int rank = comm_old->rank;
    int code = check_graph(comm_old, nnodes, index, edges);

    (void)reorder;
    if (code)
        return code;
    return topology_attach(
        comm_old, nnodes, rank < nnodes ? graph_new(nnodes, index, edges, rank) : NULL, comm_graph);
}

int mpi_graph_map(struct comm *comm, int nnodes, const int index[], const int edges[], int *newrank)
{
    *newrank = comm->rank < nnodes ? comm->rank : MPI_UNDEFINED;
    return check_graph(comm, nnodes, index, edges);
}

int mpi_graphdims_get(struct comm *comm, int *nnodes, int *nedges)
{
    int code = topology_check(comm, MPI_GRAPH);

    if (!code) {
        *nnodes = comm->size;
        *nedges = first_edge(comm->topology->graph.ends, comm->size);
    }
    return code;
}

int mpi_graph_get(struct comm *comm, int maxindex, int maxedges, int index[], int edges[])
{
    int nnodes;
    int nedges;
    int code = mpi_graphdims_get(comm, &nnodes, &nedges);

    if (!code) {
        give_numbers(index, maxindex, comm->topology->graph.ends, nnodes);
        give_numbers(edges, maxedges, comm->topology->graph.edges, nedges);
    }
    return code;
}

int mpi_graph_neighbors_count(struct comm *comm, int rank, int *nneighbors)
{
    int code = topology_check(comm, MPI_GRAPH);

    if (!code)
        code = check_node("rank", -1, rank, comm->size);
    if (!code)
        *nneighbors =
            comm->topology->graph.ends[rank] - first_edge(comm->topology->graph.ends, rank);
    return code;
}

int mpi_graph_neighbors(struct comm *comm, int rank, int maxneighbors, int neighbors[])
{
    const struct topology *topology = comm->topology;
    int count = 0;
    int code = mpi_graph_neighbors_count(comm, rank, &count);

    if (!code)
        give_numbers(neighbors, maxneighbors,
                     topology->graph.edges + first_edge(topology->graph.ends, rank), count);
    return code;
}

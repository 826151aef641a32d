/* Graphs of which each rank knows its own edges. */
#include "api/checks.h"
#include "procedures.h"
#include "topology/topology.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

/* What a rank is told of one of its edges. */
struct edge_end {
    int is_outgoing;
    int neighbour;
    int weight;
};

#define NUMBERS_PER_END ((int)(sizeof(struct edge_end) / sizeof(int)))

/* Edge ends for or from each rank; the counts and starts are of numbers. */
struct mail {
    int *counts;
    int *starts;
    struct edge_end *ends;
    int total;
};

/* The edges that a rank gives to MPI_Dist_graph_create. */
struct edges {
    int n;
    const int *sources;
    const int *degrees;
    const int *destinations;
    const int *weights;
};

/* A topology whose neighbours are yet to be filled in: the sources, and then the destinations. */
static struct topology *graph_new(int indegree, int outdegree, bool weighted)
{
    size_t degree = (size_t)indegree + (size_t)outdegree;
    struct topology *topology = topology_new(MPI_DIST_GRAPH, 2 * degree);

    if (!topology)
        return NULL;

    int *ranks = topology->numbers;
    topology->neighbours = (struct neighbours){indegree, outdegree, ranks, ranks + indegree, false};
    if (weighted) {
        topology->weights.of_sources = ranks + degree;
        topology->weights.of_destinations = ranks + degree + indegree;
    }
    return topology;
}

static void set_neighbour(struct topology *topology, int place, int rank, int weight)
{
    topology->numbers[place] = rank;
    if (topology->weights.of_sources)
        topology->weights.of_sources[place] = weight;
}

static int weight_at(const int *weights, int index)
{
    return weights == MPI_UNWEIGHTED ? 1 : weights[index];
}

static int check_ends(const struct comm *comm, int count, const char *name, const int ranks[],
                      const char *weights_name, const int *weights)
{
    int code = check_array(name, ranks, count);

    if (count > 0 && (!weights || weights == MPI_WEIGHTS_EMPTY))
        return fail(MPI_ERR_ARG, "%s is empty, but there are %d edges", weights_name, count);

    for (int i = 0; i < count && !code; i++) {
        code = check_node(name, i, ranks[i], comm->size);
        if (!code && weight_at(weights, i) < 0)
            code = fail(MPI_ERR_ARG, "%s[%d] is %d, but must not be negative", weights_name, i,
                        weights[i]);
    }
    return code ? code : check_intra("comm_old", comm);
}

static int attach(struct comm *parent, struct topology *topology, struct info *info,
                  struct comm **child)
{
    int code = topology_attach(parent, parent->size, topology, child);

    return code ? code : mpi_comm_set_info(*child, info);
}

int mpi_dist_graph_create_adjacent(struct comm *comm_old, int indegree, const int sources[],
                                   const int *sourceweights, int outdegree,
                                   const int destinations[], const int *destweights,
                                   struct info *info, int reorder, struct comm **comm_dist_graph)
{
    int code = check_ends(comm_old, indegree, "sources", sources, "sourceweights", sourceweights);

    (void)reorder;
    if (!code)
        code = check_ends(comm_old, outdegree, "destinations", destinations, "destweights",
                          destweights);
    if (code)
        return code;

    bool weighted = sourceweights != MPI_UNWEIGHTED && destweights != MPI_UNWEIGHTED;
    struct topology *topology = graph_new(indegree, outdegree, weighted);

    for (int i = 0; topology && i < indegree; i++)
        set_neighbour(topology, i, sources[i], weight_at(sourceweights, i));
    for (int i = 0; topology && i < outdegree; i++)
        set_neighbour(topology, indegree + i, destinations[i], weight_at(destweights, i));
    return attach(comm_old, topology, info, comm_dist_graph);
}

static int check_edges(const struct comm *comm, const struct edges *edges)
{
    int64_t count = 0;

    for (int i = 0; i < edges->n; i++) {
        int code = check_node("sources", i, edges->sources[i], comm->size);

        if (code)
            return code;
        count += edges->degrees[i];
        if (edges->degrees[i] < 0 || count > INT_MAX / 2 / NUMBERS_PER_END)
            return fail(MPI_ERR_ARG, "degrees[%d] is %d, which is negative or too many", i,
                        edges->degrees[i]);
    }
    return check_ends(comm, (int)count, "destinations", edges->destinations, "weights",
                      edges->weights);
}

/* Counts an end for its rank; and, once there is room, puts it there too. */
static void address(struct mail *mail, int rank, struct edge_end end)
{
    if (mail->ends)
        mail->ends[(mail->starts[rank] + mail->counts[rank]) / NUMBERS_PER_END] = end;
    mail->counts[rank] += NUMBERS_PER_END;
}

static void address_all(struct mail *mail, const struct edges *edges, int ranks)
{
    memset(mail->counts, 0, (size_t)ranks * sizeof(int));

    for (int i = 0, edge = 0; i < edges->n; i++) {
        for (int end = edge + edges->degrees[i]; edge < end; edge++) {
            int weight = weight_at(edges->weights, edge);
            int destination = edges->destinations[edge];

            address(mail, edges->sources[i], (struct edge_end){true, destination, weight});
            address(mail, destination, (struct edge_end){false, edges->sources[i], weight});
        }
    }
}

static int make_room(struct mail *mail, int ranks)
{
    int numbers = 0;

    for (int rank = 0; rank < ranks; rank++) {
        mail->starts[rank] = numbers;
        if (__builtin_add_overflow(numbers, mail->counts[rank], &numbers))
            return fail(MPI_ERR_ARG, "this rank has too many edges");
    }

    mail->total = numbers / NUMBERS_PER_END;
    mail->ends = calloc((size_t)mail->total + 1, sizeof *mail->ends);
    return mail->ends ? MPI_SUCCESS : fail_no_memory();
}

static struct numbers numbers_of(const int *values)
{
    return (struct numbers){values, sizeof *values};
}

static int exchange_ends(struct comm *comm, const struct edges *edges, struct mail *out,
                         struct mail *in)
{
    struct datatype *number = datatype_of(MPI_INT);

    address_all(out, edges, comm->size);
    int code = mpi_alltoall(out->counts, 1, number, in->counts, 1, number, comm, BLOCKING);
    if (!code)
        code = make_room(out, comm->size);
    if (!code)
        code = make_room(in, comm->size);
    if (code)
        return code;

    address_all(out, edges, comm->size);
    return mpi_alltoallv(out->ends, numbers_of(out->counts), numbers_of(out->starts), number,
                         in->ends, numbers_of(in->counts), numbers_of(in->starts), number, comm,
                         BLOCKING);
}

static struct topology *graph_from(const struct mail *mail, bool weighted)
{
    int outdegree = 0;

    for (int i = 0; i < mail->total; i++)
        outdegree += mail->ends[i].is_outgoing;

    int places[2] = {0, mail->total - outdegree};
    struct topology *topology = graph_new(places[1], outdegree, weighted);

    for (const struct edge_end *end = mail->ends; topology && end < mail->ends + mail->total; end++)
        set_neighbour(topology, places[end->is_outgoing]++, end->neighbour, end->weight);
    return topology;
}

int mpi_dist_graph_create(struct comm *comm_old, int n, const int sources[], const int degrees[],
                          const int destinations[], const int *weights, struct info *info,
                          int reorder, struct comm **comm_dist_graph)
{
    struct edges edges = {n, sources, degrees, destinations, weights};
    size_t ranks = (size_t)comm_old->size;
    int code = check_edges(comm_old, &edges);

    (void)reorder;
    if (code)
        return code;

    int *tables = calloc(4 * ranks, sizeof(int));
    if (!tables)
        return fail_no_memory();

    struct mail out = {.counts = tables, .starts = tables + ranks};
    struct mail in = {.counts = tables + 2 * ranks, .starts = tables + 3 * ranks};
    code = exchange_ends(comm_old, &edges, &out, &in);
    if (!code)
        code = attach(comm_old, graph_from(&in, weights != MPI_UNWEIGHTED), info, comm_dist_graph);

    free(out.ends);
    free(in.ends);
    free(tables);
    return code;
}

int mpi_dist_graph_neighbors_count(struct comm *comm, int *indegree, int *outdegree, int *weighted)
{
    int code = topology_check(comm, MPI_DIST_GRAPH);

    if (!code) {
        *indegree = comm->topology->neighbours.source_count;
        *outdegree = comm->topology->neighbours.destination_count;
        *weighted = comm->topology->weights.of_sources != NULL;
    }
    return code;
}

static void give_weights(int *to, const int *from, int count)
{
    if (from && to && to != MPI_UNWEIGHTED && to != MPI_WEIGHTS_EMPTY)
        give_numbers(to, count, from, count);
}

int mpi_dist_graph_neighbors(struct comm *comm, int maxindegree, int sources[], int *sourceweights,
                             int maxoutdegree, int destinations[], int *destweights)
{
    int code = topology_check(comm, MPI_DIST_GRAPH);

    if (code)
        return code;

    const struct topology *topology = comm->topology;
    int in = MIN(maxindegree, topology->neighbours.source_count);
    int out = MIN(maxoutdegree, topology->neighbours.destination_count);

    code = check_array("sources", sources, in);
    if (!code)
        code = check_array("destinations", destinations, out);
    if (code)
        return code;

    give_numbers(sources, in, topology->neighbours.sources, in);
    give_numbers(destinations, out, topology->neighbours.destinations, out);
    give_weights(sourceweights, topology->weights.of_sources, in);
    give_weights(destweights, topology->weights.of_destinations, out);
    return MPI_SUCCESS;
}

/* Virtual topologies. One never changes, so duplicates of a communicator share it. Ranks are never
 * reordered. */
#ifndef KEEL_TOPOLOGY_TOPOLOGY_H
#define KEEL_TOPOLOGY_TOPOLOGY_H

#include "comm/comm.h"

/* A Cartesian grid gives -1 and then +1 for each dimension, and MPI_PROC_NULL at an edge. */
struct neighbours {
    int source_count;
    int destination_count;
    const int *sources;
    const int *destinations;
    bool cartesian;
};

struct topology {
    struct object object;
    int kind; /* MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH */
    struct neighbours neighbours;

    union {
        struct {
            int dimensions;
            int *sizes;
            int *periodic;
        } grid;
        struct {
            int *ends; /* of each node's edges */
            int *edges;
        } graph;
        struct {
            int *of_sources; /* NULL if it has none */
            int *of_destinations;
        } weights;
    };

    int numbers[]; /* all that the pointers point to */
};

/* The arrays last as long as the communicator. */
int topology_neighbours(struct comm *comm, struct neighbours *neighbours);

/* The rest is for this folder. */

/* With room for so many numbers. NULL if memory has run out. */
struct topology *topology_new(int kind, size_t numbers);

/* Checks that the communicator has a topology of this kind. */
int topology_check(const struct comm *comm, int kind);

/* Makes a communicator of the first `size` ranks of `parent`, with a topology that this takes over,
 * and which only those ranks need give. */
int topology_attach(struct comm *parent, int size, struct topology *topology, struct comm **child);

/* Checks a rank that is element `index` of the named array; or the named argument, for -1. */
int check_node(const char *name, int index, int rank, int size);

/* Copies as many numbers as there are, and as fit. */
void give_numbers(int *to, int room, const int *from, int count);

#endif

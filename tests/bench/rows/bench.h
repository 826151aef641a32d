/* What the rows of the benchmark share. */
#ifndef KEEL_BENCH_H
#define KEEL_BENCH_H

#include <mpi.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <fcntl.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define WINDOW 64

#define OUT run->out, run->count, MPI_DOUBLE
#define IN run->in, run->count, MPI_DOUBLE

struct run {
    const char *label;
    int n;            /* the row's size */
    int operations;   /* in one call of the kernel */
    bool nonblocking; /* for a collective */
    int turn;         /* counts calls of the kernel */

    /* Each buffer has `span` bytes. Messages are `count` elements of `type`, `copies` in a row. */
    size_t span;
    char *out;
    char *in;
    bool from_mpi;
    size_t skew; /* how far `out` lies past an aligned address; `in` lies three times as far */
    MPI_Datatype type;
    int count;
    int copies;

    /* A window on `in`. */
    enum {
        NO_WINDOW,
        ALLOCATED_WINDOW,
        OWN_WINDOW
    } window;
    MPI_Win win;
    MPI_Group partner_group;

    MPI_Request *requests;
    int persistent_count;
    int *counts;
    int *displacements;
};

struct row {
    const char *name;
    void (*prepare)(struct run *run);
    void (*kernel)(struct run *run);

    /* For a collective: whether this rank gets an element i, and its value. */
    bool (*expect)(const struct run *run, int i, double *value);
};

/* Each ends with a row that has no name. */
extern const struct row message_rows[];
extern const struct row communicator_rows[];
extern const struct row collective_rows[];
extern const struct row window_rows[];
extern const struct row file_rows[];
extern const struct row hoard_rows[];
extern const struct row floor_rows[];

extern int rank;
extern int size;
extern int partner;
extern char *program;

void require(bool condition, const struct run *run, const char *fault);
void *allocate(const struct run *run, size_t count, size_t width);

/* Preparations: for no buffers, and for one block of doubles, whose values `element` gives. */
void nothing(struct run *run);
void one_block(struct run *run);
double element(int owner, int i);

/* Another, for a ping-pong of bytes; and what a program that uses its data would do with them. */
void plain_bytes(struct run *run);
void write_every_line(const struct run *run);
void read_every_line(const struct run *run);

/* Zeroed memory that both of two ranks map, made without MPI's help. */
void *shared_memory(size_t bytes);

void greet_and_part(MPI_Comm comm);
void close_bench_file(void);

/* In nanoseconds. It is 0 unless BENCH_DISTANCE says that the two ranks have a core each. */
double measure_distance(void);

#endif

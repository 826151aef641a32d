/* The arithmetic of type maps, from which every constructor is put together. Nothing here fails:
 * the maker remembers what went wrong, and shapes made after that mean nothing. */
#ifndef KEEL_DATATYPE_SHAPE_H
#define KEEL_DATATYPE_SHAPE_H

#include "datatype/datatype.h"
#include "datatype/program.h"

/* All zero to begin with. */
struct maker {
    struct storage storage;
    bool overflowed;
};

struct bounds {
    bool exist;
    MPI_Aint lower;
    MPI_Aint upper;
};

/* All zero is an empty type map. */
struct shape {
    MPI_Count size;
    struct bounds data;
    struct bounds padded; /* the data, with the padding that ends each part */
    struct bounds markers;
    int alignment;
    struct loop loop;
};

/* Shapes that follow each other in a type map. */
struct shape_list {
    struct maker *maker;
    struct shape sum;
    struct loop_list loops;
};

MPI_Aint checked_sum(struct maker *maker, MPI_Count one, MPI_Count other);
MPI_Aint checked_product(struct maker *maker, MPI_Count one, MPI_Count other);

struct shape shape_of(const struct datatype *type);

/* Copies of a type, each an extent after the last. */
struct shape shape_of_block(struct maker *maker, const struct datatype *type, MPI_Count count);

struct shape shape_repeat(struct maker *maker, struct shape shape, MPI_Count count,
                          MPI_Count stride);
struct shape shape_shift(struct maker *maker, struct shape shape, MPI_Count distance);
struct shape shape_resize(struct maker *maker, struct shape shape, MPI_Count lower,
                          MPI_Count extent);

struct shape_list shape_list_start(struct maker *maker, MPI_Count length);
void shape_list_add(struct shape_list *list, struct shape shape);
struct shape shape_list_finish(struct shape_list *list);

/* Without markers, the extent is that of the data, rounded up to the strictest alignment in it. */
struct bounds outer_bounds(struct maker *maker, const struct shape *shape);

/* Sets the size, the bounds and all that follows from them. */
void shape_measure(struct maker *maker, const struct shape *shape, struct datatype *type);

#endif

/* Steady heat flow in a square plate, by Jacobi iteration. Each rank has a band of rows, and swaps
 * its edge rows (the halo) with its neighbours in every step.
 *
 * The top edge is held at 100 degrees and the other three at 0. By symmetry the centre settles at
 * 25, whatever the number of ranks.
 *
 *     mpicc heat.c -o heat -lm && mpiexec -n 4 ./heat
 */
#include <mpi.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define POINTS 99 /* inside the plate, along each side */
#define TOLERANCE 1e-7
#define STEPS_BETWEEN_CHECKS 100

/* Rows 0 and `rows + 1` of a band, and the first and last column, are its halo or the boundary. */
typedef double row[POINTS + 2];

struct band {
    int first; /* the plate's row that is row 1 here */
    int rows;
    int above;
    int below;
    row *now;
    row *next;
};

static struct band band_of(int rank, int size)
{
    struct band band = {
        .first = POINTS * rank / size,
        .rows = POINTS * (rank + 1) / size - POINTS * rank / size,
        .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        .below = rank < size - 1 ? rank + 1 : MPI_PROC_NULL,
    };

    band.now = calloc((size_t)band.rows + 2, sizeof(row));
    band.next = calloc((size_t)band.rows + 2, sizeof(row));
    if (!band.now || !band.next || band.rows == 0) {
        fprintf(stderr, "heat: too little memory, or more than %d ranks\n", POINTS);
        exit(1);
    }

    for (int x = 1; rank == 0 && x <= POINTS; x++)
        band.now[0][x] = band.next[0][x] = 100;
    return band;
}

static void exchange_halos(const struct band *band)
{
    row *now = band->now;
    int last = band->rows;
    MPI_Request requests[4];

    MPI_Irecv(&now[0][1], POINTS, MPI_DOUBLE, band->above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&now[last + 1][1], POINTS, MPI_DOUBLE, band->below, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&now[1][1], POINTS, MPI_DOUBLE, band->above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&now[last][1], POINTS, MPI_DOUBLE, band->below, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

/* One step. Gives the largest change in this band. */
static double relax(struct band *band)
{
    row *now = band->now;
    row *next = band->next;
    double change = 0;

    for (int y = 1; y <= band->rows; y++) {
        for (int x = 1; x <= POINTS; x++) {
            next[y][x] = (now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1]) / 4;
            if (fabs(next[y][x] - now[y][x]) > change)
                change = fabs(next[y][x] - now[y][x]);
        }
    }

    band->now = next;
    band->next = now;
    return change;
}

int main(int argc, char **argv)
{
    int rank;
    int size;
    int steps = 0;
    double change = 1;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    struct band band = band_of(rank, size);

    while (change > TOLERANCE) {
        exchange_halos(&band);

        double own_change = relax(&band);
        if (++steps % STEPS_BETWEEN_CHECKS == 0)
            MPI_Allreduce(&own_change, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }

    int middle = POINTS / 2 - band.first + 1;
    if (middle >= 1 && middle <= band.rows)
        printf("%d ranks, %d steps: the centre is at %.2f degrees\n", size, steps,
               band.now[middle][POINTS / 2 + 1]);

    free(band.now);
    free(band.next);
    return MPI_Finalize();
}

/* Rows that keep many things at once. The figure is for one of them. */
#include "bench.h"

static void many(struct run *run)
{
    run->operations = run->n;
}

static void communicators(struct run *run)
{
    MPI_Comm *comms = allocate(run, (size_t)run->n, sizeof(MPI_Comm));

    for (int i = 0; i < run->n; i++)
        MPI_Comm_dup(WORLD, &comms[i]);
    for (int i = 0; i < run->n; i++)
        MPI_Comm_free(&comms[i]);
    free(comms);
}

static void datatype_entries(struct run *run)
{
    int *displacements = allocate(run, (size_t)run->n, sizeof(int));
    MPI_Datatype type;

    for (int i = 0; i < run->n; i++)
        displacements[i] = 8 * i + i % 7 * (i % 5) % 7;
    MPI_Type_create_indexed_block(run->n, 1, displacements, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&type);
    free(displacements);
}

static void regions(struct run *run)
{
    double *memory = allocate(run, (size_t)run->n, sizeof(double));
    MPI_Win win;

    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
    for (int i = 0; i < run->n; i++)
        MPI_Win_attach(win, &memory[i], sizeof(double));
    for (int i = 0; i < run->n; i++)
        MPI_Win_detach(win, &memory[i]);
    MPI_Win_free(&win);
    free(memory);
}

const struct row hoard_rows[] = {
    {"communicators", many, communicators, NULL},
    {"datatype-entries", many, datatype_entries, NULL},
    {"regions", many, regions, NULL},
    {0},
};

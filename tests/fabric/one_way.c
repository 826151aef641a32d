/* Rank 0 sends 96 MB to rank 1, which says nothing meanwhile: as one message with gaps, or as many
 * at once without. */
#include "check.h"

enum {
    PARTS = 24,
    PART = 4 << 20
};

static void move(char *bytes, int count, MPI_Datatype type, MPI_Request *request)
{
    if (rank == 0)
        MPI_Isend(bytes, count, type, 1, 0, MPI_COMM_WORLD, request);
    else
        MPI_Irecv(bytes, count, type, 0, 0, MPI_COMM_WORLD, request);
}

static void move_with_gaps(char *bytes)
{
    MPI_Datatype type;
    MPI_Request request;

    MPI_Type_vector(PARTS, PART, PART + 1, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    move(bytes, 1, type, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
}

static char *part_of(char *bytes, int part)
{
    return bytes + (size_t)part * (PART + 1);
}

static void move_in_parts(char *bytes)
{
    MPI_Request requests[PARTS];

    for (int part = 0; part < PARTS; part++)
        move(part_of(bytes, part), PART, MPI_BYTE, &requests[part]);
    MPI_Waitall(PARTS, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv)
{
    char *bytes = allocate((size_t)PARTS * (PART + 1));

    CHECK_EQUAL(argc, 2);
    start_test();
    for (int part = 0; part < PARTS && rank == 0; part++)
        fill_pattern(part_of(bytes, part), PART, (uint64_t)part);

    if (strcmp(argv[1], "gaps") == 0)
        move_with_gaps(bytes);
    else
        move_in_parts(bytes);

    for (int part = 0; part < PARTS; part++)
        CHECK(has_pattern(part_of(bytes, part), PART, (uint64_t)part));
    free(bytes);
    return MPI_Finalize();
}

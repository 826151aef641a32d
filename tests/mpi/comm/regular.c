/* Groups that are runs of ranks at even distances know their members, without a list of them.
 * ranks: 24
 */
#include "footprint.h"

enum {
    COPIES = 200
};

static MPI_Group world;

static long bytes_for(const int *ranks, int count)
{
    MPI_Group groups[COPIES];
    long before = footprint().heap_bytes;

    for (int i = 0; i < COPIES; i++)
        MPI_Group_incl(world, count, ranks, &groups[i]);
    long bytes = (footprint().heap_bytes - before) / COPIES;

    for (int i = 0; i < COPIES; i++)
        MPI_Group_free(&groups[i]);
    return bytes;
}

static void check_members(const int *ranks, int count)
{
    MPI_Group group;

    MPI_Group_incl(world, count, ranks, &group);
    for (int process = 0, next = 0, found; process < size; process++) {
        bool is_member = next < count && ranks[next] == process;

        MPI_Group_translate_ranks(world, 1, &process, group, &found);
        CHECK_EQUAL(found, is_member ? next++ : MPI_UNDEFINED);
    }
    MPI_Group_free(&group);
}

static void check_runs(int first, int stride, int run, int jump)
{
    int ranks[24];
    int count = 0;

    for (int next = first; next < size; next += count % run ? stride : jump)
        ranks[count++] = next;

    check_members(ranks, count);
    CHECK(is_sanitized() || bytes_for(ranks, count) < bytes_for(ranks, 1) + 16);
}

/* The two halves of each row of four, as the two sides of an intercommunicator. */
static void join_planes(void)
{
    int side = rank / 2 % 2;
    int found[12];
    MPI_Comm plane;
    MPI_Comm inter;

    MPI_Comm_split(MPI_COMM_WORLD, side, 0, &plane);
    MPI_Intercomm_create(plane, 0, MPI_COMM_WORLD, 2 - 2 * side, 0, &inter);
    MPI_Allgather(&rank, 1, MPI_INT, found, 1, MPI_INT, inter);
    for (int i = 0; i < 12; i++)
        CHECK_EQUAL(found[i], i / 2 * 4 + i % 2 + 2 - 2 * side);

    MPI_Comm_free(&inter);
    MPI_Comm_free(&plane);
}

int main(void)
{
    start_test();
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    bytes_for(&rank, 1);

    for (int run = 2; run <= 5; run++)
        check_runs(rank % 2, 1 + rank / 2 % 3, run, 1 + rank / 6);
    join_planes();

    MPI_Group_free(&world);
    return MPI_Finalize();
}

/* Intercommunicators: made again and again between ranks that are connected already, derived, and
 * merged.
 * ranks: 2 5 8
 */
#include "members.h"

#define WORLD MPI_COMM_WORLD

static int own;
static int other;

static void merge(MPI_Comm inter)
{
    int expected = (own ? 0 : ranks_with(1, 2)) + rank / 2;
    MPI_Comm merged;
    int value;

    MPI_Intercomm_merge(inter, own == 0, &merged);
    MPI_Comm_rank(merged, &value);
    CHECK_EQUAL(value, expected);
    MPI_Comm_free(&merged);

    /* Either order will do, if all agree on it. */
    MPI_Intercomm_merge(inter, false, &merged);
    MPI_Comm_rank(merged, &value);
    value = 1 << value;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_BOR, merged);
    CHECK_EQUAL(value, (1 << size) - 1);
    MPI_Comm_free(&merged);
}

static void derive(MPI_Comm inter)
{
    int others = ranks_with(other, 2);
    MPI_Group group;
    MPI_Comm comm;

    MPI_Comm_dup(inter, &comm);
    check_and_free(comm, other, 2, others);

    MPI_Comm_split(inter, 0, -rank, &comm);
    check_and_free(comm, other + 2 * (others - 1), -2, others);

    /* Pairs; an even rank without a partner is left out. */
    MPI_Comm_split(inter, rank / 2, 0, &comm);
    CHECK_EQUAL(comm == MPI_COMM_NULL, (rank ^ 1) == size);
    if (comm != MPI_COMM_NULL)
        check_and_free(comm, rank ^ 1, 1, 1);

    MPI_Comm_group(inter, &group);
    MPI_Comm_create(inter, group, &comm);
    check_and_free(comm, other, 2, others);
    MPI_Group_free(&group);
}

/* The leaders must tell each other lists. */
static void irregular(MPI_Comm half)
{
    MPI_Comm shuffled;
    MPI_Comm inter;
    MPI_Group groups[2];
    int second;

    MPI_Comm_split(half, 0, rank / 2 == 1 ? size : rank, &shuffled);
    MPI_Intercomm_create(shuffled, 0, WORLD, other, 3, &inter);
    MPI_Comm_remote_group(inter, &groups[0]);
    MPI_Comm_group(WORLD, &groups[1]);
    MPI_Group_translate_ranks(groups[0], 1, &(int){1}, groups[1], &second);
    CHECK_EQUAL(second, other + 4);

    MPI_Group_free(&groups[0]);
    MPI_Group_free(&groups[1]);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&shuffled);
}

int main(void)
{
    MPI_Comm half;
    MPI_Comm inter;

    start_test();
    return_errors();
    own = rank % 2;
    other = 1 - own;
    MPI_Comm_split(WORLD, own, 0, &half);

    for (int round = 0; round < 50; round++) {
        MPI_Intercomm_create(half, 0, rank < 2 ? WORLD : MPI_COMM_NULL, other, 3, &inter);
        check_and_free(inter, other, 2, ranks_with(other, 2));
    }

    MPI_Intercomm_create(half, 0, WORLD, other, 3, &inter);
    merge(inter);
    derive(inter);
    MPI_Comm_free(&inter);
    if (size == 8)
        irregular(half);

    /* Only the leader can see this fault, and nobody is left waiting. */
    CHECK_FAILS(MPI_Intercomm_create(half, 0, WORLD, 77, 3, &inter), MPI_ERR_RANK,
                rank < 2 ? "remote_leader is 77" : "has failed on rank 0: invalid rank");
    CHECK_FAILS(MPI_Intercomm_merge(half, 0, &inter), MPI_ERR_COMM, "not an intercommunicator");

    MPI_Comm_free(&half);
    return MPI_Finalize();
}

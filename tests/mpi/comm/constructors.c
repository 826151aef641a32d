/* Every constructor of an intracommunicator gives the right members, and traffic of its own.
 * ranks: 1 2 7
 */
#include "members.h"

#define WORLD MPI_COMM_WORLD

static void check_hint(MPI_Comm comm, const char *expected)
{
    char value[8];
    MPI_Info info;
    int found;

    MPI_Comm_get_info(comm, &info);
    MPI_Info_get(info, "mpi_assert_no_any_tag", 7, value, &found);
    CHECK(found && strcmp(value, expected) == 0);
    MPI_Info_free(&info);
}

static void duplicates(void)
{
    MPI_Comm comms[4];
    MPI_Request requests[6];
    MPI_Info info;
    int value;

    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
    MPI_Comm_dup_with_info(WORLD, info, &comms[0]);
    MPI_Comm_dup(comms[0], &comms[1]);
    MPI_Comm_idup(WORLD, &comms[2], &requests[4]);
    MPI_Comm_idup_with_info(WORLD, info, &comms[3], &requests[5]);
    MPI_Waitall(2, &requests[4], MPI_STATUSES_IGNORE);

    check_hint(comms[1], "false");
    MPI_Comm_set_info(comms[1], info);
    MPI_Info_free(&info);
    MPI_Comm_compare(WORLD, comms[1], &value);
    CHECK_EQUAL(value, MPI_CONGRUENT);

    static const int numbers[] = {0, 1, 2, 3};
    for (int i = 0; i < 4; i++)
        MPI_Isend(&numbers[i], 1, MPI_INT, (rank + 1) % size, 0, comms[i], &requests[i]);
    for (int i = 3; i >= 0; i--) {
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, comms[i], MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, i);
        check_hint(comms[i], i == 2 ? "false" : "true");
        check_and_free(comms[i], 0, 1, size);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void splits(void)
{
    int count = ranks_with(rank % 3, 3);
    MPI_Comm comm;
    int result;

    MPI_Comm_split(WORLD, rank % 3, -rank, &comm);
    check_and_free(comm, rank % 3 + 3 * (count - 1), -3, count);

    MPI_Comm_split(WORLD, rank == 0 ? MPI_UNDEFINED : 5, 0, &comm);
    CHECK_EQUAL(comm == MPI_COMM_NULL, rank == 0);
    if (rank != 0)
        check_and_free(comm, 1, 1, size - 1);

    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &comm);
    MPI_Comm_compare(WORLD, comm, &result);
    if (result != MPI_UNEQUAL)
        CHECK_EQUAL(result, size > 1 ? MPI_SIMILAR : MPI_CONGRUENT);
    MPI_Comm_disconnect(&comm);

    comm = WORLD;
    CHECK_FAILS(MPI_Comm_split(WORLD, -7, 0, &comm), MPI_ERR_ARG, "color is -7");
    CHECK(comm == MPI_COMM_NULL);
}

static void from_groups(void)
{
    int parity = rank % 2;
    MPI_Group all;
    MPI_Comm comm;

    MPI_Comm_group(WORLD, &all);
    MPI_Group half = every_other(all, parity);

    MPI_Comm_create(WORLD, half, &comm);
    check_and_free(comm, parity, 2, ranks_with(parity, 2));

    /* The odd ranks never learn of these. */
    for (int turn = 0; turn < 3 && parity == 0; turn++) {
        MPI_Comm_create_group(WORLD, half, 9, &comm);
        check_and_free(comm, 0, 2, ranks_with(0, 2));
    }

    MPI_Comm_create(WORLD, MPI_GROUP_EMPTY, &comm);
    CHECK(comm == MPI_COMM_NULL);
    if (size > 1)
        CHECK_FAILS(MPI_Comm_create(MPI_COMM_SELF, all, &comm), MPI_ERR_GROUP,
                    "not in MPI_COMM_SELF");

    MPI_Group_free(&half);
    MPI_Group_free(&all);
}

static void names(void)
{
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Comm comm;
    int length;

    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_get_name(comm, name, &length);
    CHECK_EQUAL(length, 0);

    MPI_Comm_set_name(comm, " 100%s ocean  ");
    MPI_Comm_get_name(comm, name, &length);
    CHECK(length == 12 && strcmp(name, " 100%s ocean") == 0);
    CHECK_FAILS(MPI_Send(NULL, 0, MPI_INT, 99, 0, comm), MPI_ERR_RANK, "but  100%s ocean has");
    MPI_Comm_free(&comm);

    MPI_Comm_get_name(comm, name, &length);
    CHECK(strcmp(name, "MPI_COMM_NULL") == 0);
    CHECK_FAILS(MPI_Comm_free(&(MPI_Comm){WORLD}), MPI_ERR_COMM, "cannot be freed");
}

int main(void)
{
    start_test();
    return_errors();

    duplicates();
    splits();
    from_groups();
    names();
    return MPI_Finalize();
}

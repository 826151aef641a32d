/* Questions about a communicator, and its name and hints. */
#include "base/name.h"
#include "comm/comm.h"
#include "error/error.h"
#include "info/info.h"
#include "procedures.h"

#include <string.h>

/* Keel is no faster for any of these, but remembers them. */
static const char *const assertions[] = {
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};

const char *comm_label(const struct comm *comm)
{
    return comm->name[0] ? comm->name : "the communicator";
}

int check_intra(const char *name, const struct comm *comm)
{
    if (comm_is_inter(comm))
        return fail(MPI_ERR_COMM, "%s is an intercommunicator, which is not allowed here", name);
    return MPI_SUCCESS;
}

int check_inter(const char *name, const struct comm *comm)
{
    if (!comm_is_inter(comm))
        return fail(MPI_ERR_COMM, "%s is not an intercommunicator", name);
    return MPI_SUCCESS;
}

int mpi_comm_rank(struct comm *comm, int *rank)
{
    *rank = comm->rank;
    return MPI_SUCCESS;
}

int mpi_comm_size(struct comm *comm, int *size)
{
    *size = comm->size;
    return MPI_SUCCESS;
}

int mpi_comm_group(struct comm *comm, struct group **group)
{
    *group = object_retain(comm->group);
    return MPI_SUCCESS;
}

int mpi_comm_test_inter(struct comm *comm, int *flag)
{
    *flag = comm_is_inter(comm);
    return MPI_SUCCESS;
}

int mpi_comm_remote_size(struct comm *comm, int *size)
{
    *size = comm->peers->size;
    return check_inter("comm", comm);
}

int mpi_comm_remote_group(struct comm *comm, struct group **group)
{
    int code = check_inter("comm", comm);

    if (!code)
        *group = object_retain(comm->peers);
    return code;
}

int mpi_comm_compare(struct comm *comm1, struct comm *comm2, int *result)
{
    int local = group_compare(comm1->group, comm2->group);
    int remote = group_compare(comm1->peers, comm2->peers);

    if (comm1 == comm2)
        *result = MPI_IDENT;
    else if (local == MPI_UNEQUAL || remote == MPI_UNEQUAL)
        *result = MPI_UNEQUAL;
    else
        *result = local == MPI_IDENT && remote == MPI_IDENT ? MPI_CONGRUENT : MPI_SIMILAR;
    return MPI_SUCCESS;
}

int mpi_comm_set_name(struct comm *comm, const char *comm_name)
{
    name_set(comm->name, comm_name);
    return MPI_SUCCESS;
}

int mpi_comm_get_name(struct comm *comm, char *comm_name, int *resultlen)
{
    *resultlen = (int)(stpcpy(comm_name, comm ? comm->name : comm_class.null_name) - comm_name);
    return MPI_SUCCESS;
}

int mpi_comm_set_info(struct comm *comm, struct info *info)
{
    for (size_t i = 0; i < LENGTH_OF(assertions); i++) {
        const char *value = info_get(info, assertions[i]);

        if (value && strcmp(value, "true") == 0)
            comm->assertions |= 1U << i;
        else if (value && strcmp(value, "false") == 0)
            comm->assertions &= ~(1U << i);
    }
    return MPI_SUCCESS;
}

int mpi_comm_get_info(struct comm *comm, struct info **info_used)
{
    struct info_pair pairs[LENGTH_OF(assertions) + 1] = {[LENGTH_OF(assertions)] = MEMORY_KINDS};

    for (size_t i = 0; i < LENGTH_OF(assertions); i++)
        pairs[i] = (struct info_pair){assertions[i], comm->assertions & 1U << i ? "true" : "false"};
    return info_new(pairs, LENGTH_OF(pairs), info_used);
}

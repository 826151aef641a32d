/* Duplicates. Each rank works out the new context for itself, so none of these communicates. */
#include "attribute/attribute.h"
#include "comm/comm.h"
#include "procedures.h"
#include "request/request.h"

int mpi_comm_dup_with_info(struct comm *comm, struct info *info, struct comm **newcomm)
{
    int code = comm_new_child(comm, comm_next_context(comm), comm->group, comm->peers, newcomm);

    if (code)
        return code;

    if (comm->topology)
        (*newcomm)->topology = object_retain(comm->topology);
    if (info)
        mpi_comm_set_info(*newcomm, info);

    code = attributes_copy(comm, *newcomm);
    if (code)
        object_release(*newcomm);
    return code;
}

int mpi_comm_dup(struct comm *comm, struct comm **newcomm)
{
    return mpi_comm_dup_with_info(comm, NULL, newcomm);
}

int mpi_comm_idup_with_info(struct comm *comm, struct info *info, struct comm **newcomm,
                            struct request **request)
{
    static const struct request_class duplication = {.must_be_awaited = true};

    *request = request_new(&duplication, comm);
    if (!*request)
        return MPI_ERR_NO_MEM;

    int code = mpi_comm_dup_with_info(comm, info, newcomm);
    complete(&(*request)->completion);
    if (code)
        request_destroy(*request);
    return code;
}

int mpi_comm_idup(struct comm *comm, struct comm **newcomm, struct request **request)
{
    return mpi_comm_idup_with_info(comm, NULL, newcomm, request);
}

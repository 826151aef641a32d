/* Sessions open and close before, during and after the world model.
 * ranks: 1 2 5
 */
#include "../comm/members.h"

#include <unistd.h>

static int errors_heard;

static void hear(MPI_Session *session, int *code, ...) /* NOLINT(readability-non-const-parameter) */
{
    (void)session;
    errors_heard += *code != MPI_SUCCESS;
}

static void check_value(MPI_Info info, const char *key, const char *expected)
{
    char value[64];
    int found;

    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &found);
    CHECK(found && strcmp(value, expected) == 0);
    MPI_Info_free(&info);
}

static void process_sets(MPI_Session session)
{
    char name[16];
    MPI_Info info;
    int length = 0;
    int count;

    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    CHECK(count >= 2);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &length, NULL);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &length, name);
    CHECK(length == 11 && strcmp(name, "mpi://SELF") == 0);

    MPI_Session_get_pset_info(session, name, &info);
    check_value(info, "mpi_size", "1");
    CHECK_FAILS(MPI_Session_get_pset_info(session, "mpi://MOON", &info), MPI_ERR_ARG, "mpi://MOON");
}

static void join_halves(MPI_Group all)
{
    MPI_Group own = every_other(all, rank % 2);
    MPI_Group other = every_other(all, 1 - rank % 2);
    bool leads = rank < 2;
    MPI_Comm inter;

    MPI_Intercomm_create_from_groups(own, 0, leads ? other : MPI_GROUP_NULL, leads ? 0 : -1,
                                     "halves", MPI_INFO_NULL, MPI_ERRORS_ABORT, &inter);
    check_and_free(inter, 1 - rank % 2, 2, ranks_with(1 - rank % 2, 2));
    MPI_Group_free(&own);
    MPI_Group_free(&other);
}

static void buffered_send(MPI_Session session, MPI_Comm comm)
{
    MPI_Request flush;
    void *address;
    int value;

    MPI_Session_attach_buffer(session, MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(&rank, 1, MPI_INT, size - 1 - rank, 0, comm);
    MPI_Session_iflush_buffer(session, &flush);
    MPI_Recv(&value, 1, MPI_INT, size - 1 - rank, 0, comm, MPI_STATUS_IGNORE);
    CHECK_EQUAL(value, size - 1 - rank);

    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    MPI_Session_flush_buffer(session);
    MPI_Session_detach_buffer(session, &address, &value);
    CHECK(address == MPI_BUFFER_AUTOMATIC);
}

static void use(MPI_Session session)
{
    MPI_Info info;
    MPI_Group all;
    MPI_Comm comm;
    MPI_Comm alone;

    MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
    MPI_Comm_create_from_group(all, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);

    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_pset_name", "mpi://SELF");
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &alone);
    check_and_free(alone, rank, 1, 1);
    MPI_Info_free(&info);

    if (size > 1)
        join_halves(all);
    buffered_send(session, comm);
    check_and_free(comm, 0, 1, size);
    MPI_Group_free(&all);
}

static MPI_Session open_session(void)
{
    MPI_Errhandler errhandler;
    MPI_Session session;
    MPI_Info info;
    int heard = errors_heard;

    MPI_Session_create_errhandler(hear, &errhandler);
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "MPI_THREAD_MANY");
    CHECK_FAILS(MPI_Session_init(info, errhandler, &session), MPI_ERR_INFO_VALUE,
                "MPI_THREAD_MANY");
    MPI_Info_set(info, "thread_level", "MPI_THREAD_FUNNELED");
    MPI_Session_init(info, errhandler, &session);
    MPI_Errhandler_free(&errhandler);
    MPI_Info_free(&info);

    MPI_Session_get_info(session, &info);
    check_value(info, "thread_level", "MPI_THREAD_FUNNELED");
    process_sets(session);
    MPI_Session_call_errhandler(session, MPI_ERR_OTHER);
    CHECK_EQUAL(errors_heard, heard + 3);

    MPI_Session_set_errhandler(session, MPI_ERRORS_ARE_FATAL);
    MPI_Session_get_errhandler(session, &errhandler);
    CHECK(errhandler == MPI_ERRORS_ARE_FATAL);
    return session;
}

static void use_and_close(MPI_Session session)
{
    use(session);
    CHECK_EQUAL(MPI_Session_finalize(&session), MPI_SUCCESS);
    CHECK(session == MPI_SESSION_NULL);
}

/* The other ranks have freed everything, and would be gone by then if nothing held them. */
static void cancel_at_the_end(MPI_Session session)
{
    MPI_Request request;
    MPI_Status status;
    MPI_Group all;
    MPI_Comm comm;
    MPI_Comm copy;
    int cancelled;

    MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
    MPI_Comm_create_from_group(all, "last", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&all);
    MPI_Comm_dup(comm, &copy);
    MPI_Comm_free(&comm);

    MPI_Isend(&rank, 1, MPI_INT, rank == 0 ? size - 1 : MPI_PROC_NULL, 0, copy, &request);
    MPI_Comm_free(&copy);
    if (rank == 0) {
        usleep(100000);
        MPI_Cancel(&request);
    }
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK_EQUAL(cancelled, rank == 0);
    MPI_Session_finalize(&session);
}

int main(void)
{
    int flag;

    use_and_close(open_session());
    use_and_close(open_session());

    MPI_Session spanning = open_session();
    MPI_Initialized(&flag);
    CHECK(!flag);

    start_test();
    use_and_close(open_session());
    check_peers(MPI_COMM_WORLD, 0, 1, size);
    MPI_Finalize();

    MPI_Finalized(&flag);
    CHECK(flag);
    use_and_close(spanning);
    use_and_close(open_session());
    cancel_at_the_end(open_session());
    return 0;
}

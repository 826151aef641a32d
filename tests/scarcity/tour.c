/* usage: tour [early|late DESCRIPTORS]
 * Uses every chapter of MPI on two ranks, and allocates nothing itself. With arguments, rank 1 has
 * only that many descriptors left, from before or after MPI_Init. Any error is fatal. */
#include "check.h"

#include <sys/resource.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum {
    LONG = 200000,
    MANY = 40
};

static int out[LONG];
static int in[LONG];
static int other;

static void leave_descriptors(long count)
{
    const char *own_rank = getenv("KEEL_RANK");
    int highest = -1;

    if (!own_rank || strcmp(own_rank, "1") != 0)
        return;

    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){200, 200}) == 0);
    for (int descriptor; (descriptor = dup(STDERR_FILENO)) >= 0;)
        highest = descriptor;
    while (count-- > 0)
        close(highest--);
}

static void swap(int count, MPI_Datatype type, MPI_Comm comm)
{
    in[0] = -1;
    MPI_Sendrecv(out, count, type, other, 0, in, count, type, other, 0, comm, MPI_STATUS_IGNORE);
    CHECK_EQUAL(in[0], other);
}

static void send_messages(void)
{
    MPI_Request requests[MANY];
    MPI_Message message;

    for (int count = 1; count <= LONG; count *= 20)
        swap(count, MPI_INT, WORLD);

    for (int tag = 0; tag < MANY; tag++)
        MPI_Isend(out, 1 + tag * 100, MPI_INT, other, tag, WORLD, &requests[tag]);
    for (int tag = MANY - 1; tag >= 0; tag--) {
        MPI_Mprobe(MPI_ANY_SOURCE, tag, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, LONG, MPI_INT, &message, MPI_STATUS_IGNORE);
    }
    MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);

    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(out, LONG, MPI_INT, other, 0, WORLD);
    MPI_Recv(in, LONG, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, LONG, MPI_INT, other, 0, other, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(in[0], rank);
}

static void run_and_free(int count, MPI_Request requests[])
{
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < count; i++)
        MPI_Request_free(&requests[i]);
}

static void restart_requests(void)
{
    MPI_Request requests[5];

    MPI_Psend_init(out, 2, 100, MPI_INT, other, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(in, 2, 100, MPI_INT, other, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Ssend_init(out, 100, MPI_INT, other, 1, WORLD, &requests[2]);
    MPI_Recv_init(in + 200, 100, MPI_INT, other, 1, WORLD, &requests[3]);
    MPI_Allreduce_init(out, in + 300, 9, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[4]);
    MPI_Startall(5, requests);
    MPI_Pready_range(0, 1, requests[0]);
    run_and_free(5, requests);
    CHECK(in[0] == other && in[200] == other && in[300] == 1);
}

static MPI_Datatype nested_type(void)
{
    MPI_Datatype parts[3];
    MPI_Datatype whole;

    MPI_Type_vector(100, 1, 2, MPI_INT, &parts[0]);
    MPI_Type_indexed(3, (int[]){1, 3, 2}, (int[]){0, 5, 20}, MPI_INT, &parts[1]);
    MPI_Type_create_subarray(2, (int[]){9, 9}, (int[]){3, 4}, (int[]){1, 2}, MPI_ORDER_C, MPI_FLOAT,
                             &parts[2]);
    MPI_Type_create_struct(3, (int[]){1, 2, 1}, (MPI_Aint[]){0, 1000, 2000}, parts, &whole);
    MPI_Type_commit(&whole);
    for (int i = 0; i < 3; i++)
        MPI_Type_free(&parts[i]);
    return whole;
}

static void run_collectives(MPI_Comm comm, MPI_Datatype type)
{
    MPI_Request request;

    for (int count = 1; count < LONG / 2; count *= 300) {
        MPI_Allreduce(out, in, count, MPI_INT, MPI_SUM, comm);
        CHECK_EQUAL(in[count - 1], 1);
        MPI_Scan(MPI_IN_PLACE, in, count, MPI_INT, MPI_SUM, comm);
        CHECK_EQUAL(in[0], rank + 1);
        MPI_Reduce_scatter_block(out, in, count, MPI_INT, MPI_MAX, comm);
        MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, in, count, MPI_INT, comm);
        MPI_Igatherv(out, count, MPI_INT, in, (int[]){count, count}, (int[]){0, count}, MPI_INT, 1,
                     comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Bcast(in, 50, type, 0, comm);
}

static void make_communicators(MPI_Datatype type)
{
    MPI_Comm comms[7];
    MPI_Request request;
    int key;

    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comms[0]);
    MPI_Comm_set_attr(comms[0], key, out);
    MPI_Comm_set_name(comms[0], "first");
    MPI_Comm_idup(comms[0], &comms[1], &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_split(WORLD, rank, 0, &comms[2]);
    MPI_Intercomm_create(comms[2], 0, WORLD, other, 7, &comms[3]);
    MPI_Intercomm_merge(comms[3], rank, &comms[4]);
    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){true}, false, &comms[5]);
    MPI_Dist_graph_create(WORLD, 1, &rank, (int[]){1}, &other, (int[]){1}, MPI_INFO_NULL, false,
                          &comms[6]);

    run_collectives(comms[4], type);
    MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, comms[3]);
    MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, comms[5]);
    CHECK_EQUAL(in[0], other);
    for (int i = 0; i < LENGTH_OF(comms); i++)
        MPI_Comm_free(&comms[i]);
}

static void open_session(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "MPI_THREAD_SINGLE");
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "tour", info, MPI_ERRORS_ARE_FATAL, &comm);
    swap(1, MPI_INT, comm);

    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Info_free(&info);
    MPI_Session_finalize(&session);
}

static void use_window(MPI_Win window, MPI_Aint place, MPI_Datatype type)
{
    int got[2];

    MPI_Win_fence(0, window);
    MPI_Put(out, 3, type, other, place, 3, type, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, other, 0, window);
    MPI_Accumulate((int[]){5}, 1, MPI_INT, other, place, 1, MPI_INT, MPI_SUM, window);
    MPI_Get_accumulate(out, 2, MPI_INT, got, 2, MPI_INT, other, place, 2, MPI_INT, MPI_MAX, window);
    MPI_Win_unlock(other, window);
    CHECK_EQUAL(got[0], rank + 5);
    MPI_Win_free(&window);
}

static void make_windows(MPI_Datatype type)
{
    MPI_Aint place;
    MPI_Win window;
    void *memory;

    MPI_Win_allocate(sizeof in, 1, MPI_INFO_NULL, WORLD, &memory, &window);
    use_window(window, 0, type);
    MPI_Win_create(in, sizeof in, 1, MPI_INFO_NULL, WORLD, &window);
    use_window(window, 0, type);

    MPI_Alloc_mem(sizeof in, MPI_INFO_NULL, &memory);
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
    MPI_Win_attach(window, memory, sizeof in);
    MPI_Get_address(memory, &place);
    MPI_Sendrecv_replace(&place, 1, MPI_AINT, other, 0, other, 0, WORLD, MPI_STATUS_IGNORE);
    use_window(window, place, type);
    MPI_Free_mem(memory);
}

static void use_file(void)
{
    MPI_Datatype alternate;
    MPI_File file;

    MPI_Type_vector(1000, 1, 2, MPI_INT, &alternate);
    MPI_Type_commit(&alternate);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_File_write_ordered(file, out, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_set_view(file, 4L * rank, MPI_INT, alternate, "external32", MPI_INFO_NULL);
    MPI_File_write_all(file, out, 1000, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 0, in, 1000, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_EQUAL(in[999], rank);
    MPI_File_close(&file);
    MPI_Type_free(&alternate);
}

static void meet_at_port(void)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm comm;

    if (rank == 1) {
        MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Publish_name("tour", MPI_INFO_NULL, port);
        MPI_Barrier(WORLD);
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &comm);
        MPI_Close_port(port);
    } else {
        MPI_Barrier(WORLD);
        MPI_Lookup_name("tour", MPI_INFO_NULL, port);
        MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &comm);
    }
    MPI_Comm_disconnect(&comm);
}

int main(int count, char **arguments)
{
    const char *moment = count == 3 ? arguments[1] : "never";

    if (strcmp(moment, "early") == 0)
        leave_descriptors(strtol(arguments[2], NULL, 10));
    start_test();
    if (strcmp(moment, "late") == 0)
        leave_descriptors(strtol(arguments[2], NULL, 10));

    other = 1 - rank;
    for (int i = 0; i < LONG; i++)
        out[i] = rank;
    MPI_Datatype type = nested_type();

    send_messages();
    swap(200, type, WORLD);
    restart_requests();
    run_collectives(WORLD, type);
    make_communicators(type);
    open_session();
    make_windows(type);
    use_file();
    meet_at_port();

    MPI_Type_free(&type);
    return MPI_Finalize();
}

/* The large-count forms of the point-to-point and packing calls, round a ring.
 * ranks: 2
 */
#include "check.h"

#define ROOM 4096
#define OUT out, 2, MPI_INT, next, 0
#define IN in, 2, MPI_INT, previous, 0
#define WORLD MPI_COMM_WORLD

typedef int blocking_send(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm);
typedef int requesting_send(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm,
                            MPI_Request *);

static int out[2];
static int in[2];
static int next;
static int previous;
static MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
static char room[ROOM];

static void finish(void)
{
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    CHECK(in[0] == 100 + previous && in[1] == 200 + previous);
    in[0] = in[1] = 0;
}

static void finish_persistent(void)
{
    finish();
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* The barriers are for the ready mode. */
static void test_mode(blocking_send *send, requesting_send *start, requesting_send *prepare)
{
    MPI_Irecv_c(IN, WORLD, &requests[0]);
    MPI_Barrier(WORLD);
    send(OUT, WORLD);
    finish();

    MPI_Irecv_c(IN, WORLD, &requests[0]);
    MPI_Barrier(WORLD);
    start(OUT, WORLD, &requests[1]);
    finish();

    MPI_Recv_init_c(IN, WORLD, &requests[0]);
    prepare(OUT, WORLD, &requests[1]);
    MPI_Start(&requests[0]);
    MPI_Barrier(WORLD);
    MPI_Start(&requests[1]);
    finish_persistent();
}

static void test_exchanges(void)
{
    MPI_Sendrecv_c(OUT, IN, WORLD, MPI_STATUS_IGNORE);
    finish();
    MPI_Isendrecv_c(OUT, IN, WORLD, &requests[0]);
    finish();

    memcpy(in, out, sizeof in);
    MPI_Sendrecv_replace_c(in, 2, MPI_INT, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
    finish();
    memcpy(in, out, sizeof in);
    MPI_Isendrecv_replace_c(in, 2, MPI_INT, next, 0, previous, 0, WORLD, &requests[0]);
    finish();
}

static MPI_Message send_and_probe(void)
{
    MPI_Message message;

    MPI_Isend_c(OUT, WORLD, &requests[1]);
    MPI_Mprobe(previous, 0, WORLD, &message, MPI_STATUS_IGNORE);
    return message;
}

static void test_matched_and_partitioned(void)
{
    MPI_Mrecv_c(in, 2, MPI_INT, &(MPI_Message){send_and_probe()}, MPI_STATUS_IGNORE);
    finish();
    MPI_Imrecv_c(in, 2, MPI_INT, &(MPI_Message){send_and_probe()}, &requests[0]);
    finish();

    MPI_Precv_init_c(in, 1, 2, MPI_INT, previous, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init_c(out, 1, 2, MPI_INT, next, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready(0, requests[1]);
    finish_persistent();
}

static void test_buffers(void)
{
    MPI_Session session;
    MPI_Count large_size;
    int small_size;
    void *found;

    MPI_Buffer_attach_c(room, ROOM);
    test_mode(MPI_Bsend_c, MPI_Ibsend_c, MPI_Bsend_init_c);
    MPI_Buffer_detach_c(&found, &large_size);
    CHECK(found == room && large_size == ROOM);

    MPI_Comm_attach_buffer_c(WORLD, room + 1, ROOM - 1);
    MPI_Comm_detach_buffer(WORLD, &found, &small_size);
    CHECK(found == room + 1 && small_size == ROOM - 1);

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Session_attach_buffer_c(session, room + 2, ROOM - 2);
    MPI_Session_detach_buffer_c(session, &found, &large_size);
    CHECK(found == room + 2 && large_size == ROOM - 2);
    MPI_Session_finalize(&session);
}

static void test_packing(void)
{
    MPI_Count position = 0;
    MPI_Count bound;
    MPI_Count bytes;

    MPI_Pack_size_c(1LL << 32, MPI_INT, WORLD, &bytes);
    CHECK_EQUAL(bytes, sizeof(int) << 32);

    MPI_Pack_c(out, 2, MPI_INT, room, ROOM, &position, WORLD);
    MPI_Unpack_c(room, position, &(MPI_Count){0}, in, 2, MPI_INT, WORLD);
    CHECK(position == sizeof out && memcmp(in, out, sizeof in) == 0);

    MPI_Type_get_extent_c(MPI_DOUBLE_INT, &bound, &bytes);
    CHECK(bound == 0 && bytes == 2 * sizeof(double));
    MPI_Type_get_true_extent_c(MPI_DOUBLE_INT, &bound, &bytes);
    CHECK(bound == 0 && bytes == sizeof(double) + sizeof(int));
}

int main(void)
{
    start_test();
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    out[0] = 100 + rank;
    out[1] = 200 + rank;

    test_mode(MPI_Send_c, MPI_Isend_c, MPI_Send_init_c);
    test_mode(MPI_Ssend_c, MPI_Issend_c, MPI_Ssend_init_c);
    test_mode(MPI_Rsend_c, MPI_Irsend_c, MPI_Rsend_init_c);
    test_exchanges();
    test_matched_and_partitioned();
    test_buffers();
    test_packing();
    return MPI_Finalize();
}

/* Buffered sends are local, and keep within the buffer of their communicator or process.
 * ranks: 1 2
 */
#include "check.h"

enum {
    LENGTH = 600000,
    ROOM = 2 * (LENGTH + MPI_BSEND_OVERHEAD)
};

static char room[ROOM];
static char bytes[LENGTH];
static int peer;

static int send_copy(int tag, MPI_Comm comm)
{
    fill_pattern(bytes, LENGTH, (uint64_t)tag);
    return MPI_Bsend(bytes, LENGTH, MPI_BYTE, peer, tag, comm);
}

static void receive_copy(int tag, MPI_Comm comm)
{
    MPI_Recv(bytes, LENGTH, MPI_BYTE, peer, tag, comm, MPI_STATUS_IGNORE);
    CHECK(has_pattern(bytes, LENGTH, (uint64_t)tag));
}

static void process_buffer(void)
{
    MPI_Request flush;
    void *address;
    int length;
    int done;

    CHECK_FAILS(send_copy(0, MPI_COMM_WORLD), MPI_ERR_BUFFER, "no buffer is attached");
    MPI_Buffer_attach(room, ROOM);
    CHECK_FAILS(MPI_Buffer_attach(room, ROOM), MPI_ERR_BUFFER, "attached already");

    CHECK_EQUAL(send_copy(0, MPI_COMM_WORLD), MPI_SUCCESS);
    CHECK_EQUAL(send_copy(1, MPI_COMM_WORLD), MPI_SUCCESS);
    CHECK_FAILS(send_copy(2, MPI_COMM_WORLD), MPI_ERR_BUFFER, "has 600000 bytes");

    MPI_Buffer_iflush(&flush);
    MPI_Test(&flush, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    MPI_Barrier(MPI_COMM_WORLD);

    receive_copy(1, MPI_COMM_WORLD);
    receive_copy(0, MPI_COMM_WORLD);
    MPI_Wait(&flush, MPI_STATUS_IGNORE);

    CHECK_EQUAL(send_copy(2, MPI_COMM_WORLD), MPI_SUCCESS);
    receive_copy(2, MPI_COMM_WORLD);
    MPI_Buffer_flush();
    MPI_Buffer_detach(&address, &length);
    CHECK(address == room && length == ROOM);
}

static void automatic_buffer_of_communicator(void)
{
    MPI_Request flush;
    MPI_Count length;
    MPI_Comm comm;
    void *address;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_attach_buffer(comm, MPI_BUFFER_AUTOMATIC, 0);
    CHECK_FAILS(send_copy(0, MPI_COMM_WORLD), MPI_ERR_BUFFER, "no buffer is attached");

    for (int tag = 0; tag < 10; tag++)
        CHECK_EQUAL(send_copy(tag, comm), MPI_SUCCESS);
    MPI_Comm_iflush_buffer(comm, &flush);
    for (int tag = 9; tag >= 0; tag--)
        receive_copy(tag, comm);

    MPI_Comm_flush_buffer(comm);
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    MPI_Comm_detach_buffer_c(comm, &address, &length);
    CHECK(address == MPI_BUFFER_AUTOMATIC);
    MPI_Comm_free(&comm);
}

int main(void)
{
    start_test();
    return_errors();
    peer = size - 1 - rank;

    process_buffer();
    automatic_buffer_of_communicator();
    return MPI_Finalize();
}

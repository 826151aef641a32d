/* An unmatched send of any mode and size is cancelled, even when its receiver is in MPI_Finalize
 * already; a matched one is delivered.
 * ranks: 1 2
 * settings: engine.credit=0
 */
#include "check.h"

typedef int send_function(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

enum {
    LONGEST = 300000
};

static const int lengths[] = {0, 8, 3000, 40000, LONGEST};
static send_function *const modes[] = {MPI_Isend, MPI_Issend, MPI_Ibsend};
static send_function *const persistent_modes[] = {MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init};
static char out[LONGEST];
static char in[LONGEST];

static bool cancel(MPI_Request *request)
{
    MPI_Status status;
    int cancelled;

    MPI_Cancel(request);
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    return cancelled;
}

static void cancel_unmatched(int peer)
{
    MPI_Request request;

    for (int mode = 0; mode < LENGTH_OF(modes); mode++) {
        for (int i = 0; i < LENGTH_OF(lengths); i++) {
            modes[mode](out, lengths[i], MPI_BYTE, peer, 1, MPI_COMM_WORLD, &request);
            CHECK(cancel(&request));

            MPI_Isendrecv(out, lengths[i], MPI_BYTE, peer, 1, in, 1, MPI_BYTE, peer, 3,
                          MPI_COMM_WORLD, &request);
            CHECK(cancel(&request));

            persistent_modes[mode](out, lengths[i], MPI_BYTE, peer, 1, MPI_COMM_WORLD, &request);
            for (int turn = 0; turn < 2; turn++) {
                MPI_Start(&request);
                CHECK(cancel(&request));
            }
            MPI_Request_free(&request);
        }
    }
}

static void fail_to_cancel_matched(int peer)
{
    MPI_Request send;
    MPI_Request receive;

    for (int mode = 0; mode < LENGTH_OF(modes); mode++) {
        for (int i = 0; i < LENGTH_OF(lengths); i++) {
            memset(in, 0, sizeof in);
            MPI_Irecv(in, LONGEST, MPI_BYTE, peer, 2, MPI_COMM_WORLD, &receive);
            MPI_Barrier(MPI_COMM_WORLD);
            modes[mode](out, lengths[i], MPI_BYTE, peer, 2, MPI_COMM_WORLD, &send);

            /* One that has not left yet is cancelled all the same. */
            if (cancel(&send))
                MPI_Send(out, lengths[i], MPI_BYTE, peer, 2, MPI_COMM_WORLD);
            MPI_Wait(&receive, MPI_STATUS_IGNORE);
            CHECK(has_pattern(in, (size_t)lengths[i], 1));
        }
    }
}

int main(void)
{
    MPI_Request request;
    int found;

    start_test();
    int peer = size - 1 - rank;
    fill_pattern(out, sizeof out, 1);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);

    MPI_Irecv(in, 1, MPI_BYTE, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &request);
    CHECK(cancel(&request));
    MPI_Barrier(MPI_COMM_WORLD);

    cancel_unmatched(peer);
    fail_to_cancel_matched(peer);
    MPI_Iprobe(peer, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(!found);
    MPI_Barrier(MPI_COMM_WORLD);

    if (rank == 0)
        cancel_unmatched(peer);
    return MPI_Finalize();
}

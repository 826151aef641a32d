/* Messages of sizes on both sides of every threshold arrive intact: before and after their
 * receive, between every kind of memory, and cut short if the receive is too small.
 * ranks: 1 2 3
 * settings: engine.credit=0
 * settings: transport.shm.pool=0
 * settings: transport.shm.pool=8K engine.credit=20K
 */
#include "check.h"

enum {
    GUARD = 64,
    LARGEST = (1 << 20) + 77,
    ROOM = LARGEST + 2 * GUARD,
    UNTOUCHED = 0xa5
};

static int next;
static int previous;

static bool is_untouched(const unsigned char *bytes)
{
    for (int i = 0; i < GUARD; i++)
        if (bytes[i] != UNTOUCHED)
            return false;
    return true;
}

static void pass_on(unsigned char *out, unsigned char *in, int length, int room, bool receive_first)
{
    int kept = length < room ? length : room;
    MPI_Request send;
    MPI_Request receive;
    MPI_Status status;
    int count;

    fill_pattern(out, (size_t)length, (uint64_t)length + (uint64_t)rank);
    memset(in - GUARD, UNTOUCHED, (size_t)kept + 2 * (size_t)GUARD);

    if (receive_first) {
        MPI_Irecv(in, room, MPI_BYTE, previous, 5, MPI_COMM_WORLD, &receive);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Isend(out, length, MPI_BYTE, next, 5, MPI_COMM_WORLD, &send);
    if (!receive_first) {
        MPI_Probe(previous, 5, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_BYTE, &count);
        CHECK_EQUAL(count, length);
        MPI_Irecv(in, room, MPI_BYTE, previous, 5, MPI_COMM_WORLD, &receive);
    }

    CHECK_EQUAL(MPI_Wait(&send, MPI_STATUS_IGNORE), MPI_SUCCESS);
    memset(out, 0, (size_t)length);
    CHECK_EQUAL(MPI_Wait(&receive, &status), length > room ? MPI_ERR_TRUNCATE : MPI_SUCCESS);

    MPI_Get_count(&status, MPI_BYTE, &count);
    CHECK_EQUAL(count, kept);
    CHECK_EQUAL(status.MPI_SOURCE, previous);
    CHECK_EQUAL(status.MPI_TAG, 5);
    CHECK(has_pattern(in, (size_t)kept, (uint64_t)length + (uint64_t)previous));
    CHECK(is_untouched(in - GUARD) && is_untouched(in + kept));
}

static void pass_on_every_way(unsigned char *out, unsigned char *in, int length)
{
    pass_on(out + length % 7, in + GUARD, length, length + 9, true);
    pass_on(out, in + GUARD + length % 5, length, length, false);
    pass_on(out, in + GUARD, length, length % 2 ? length * 3 / 4 : length / 50, length % 3);
}

static void pass_on_powers(unsigned char *out, unsigned char *in, int from)
{
    for (int power = from; power <= 1 << 19; power *= 2)
        for (int length = power - 1; length <= power + 1; length++)
            pass_on_every_way(out, in, length);
    pass_on_every_way(out, in, LARGEST - 16);
}

int main(void)
{
    unsigned char *heap[2] = {allocate(ROOM), allocate(ROOM)};
    unsigned char *shareable[2];

    start_test();
    return_errors();
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    MPI_Alloc_mem(ROOM, MPI_INFO_NULL, &shareable[0]);
    MPI_Alloc_mem(ROOM, MPI_INFO_NULL, &shareable[1]);

    for (int length = 0; length < 600; length++)
        pass_on(heap[0], heap[1] + GUARD, length, length, length % 2);
    pass_on_powers(heap[0], heap[1], 4);
    pass_on_powers(shareable[0], heap[1], 1 << 16);
    pass_on_powers(heap[0], shareable[1], 1 << 16);
    pass_on_powers(shareable[0], shareable[1], 1 << 16);

    for (int i = 0; i < 2; i++) {
        free(heap[i]);
        MPI_Free_mem(shareable[i]);
    }
    return MPI_Finalize();
}
